#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>
#include <type_traits>

// The linker sends a scenario's CUDA calls here. A call made by a handler or a replacement goes straight to
// the real runtime. Install both before the worker's main starts.
namespace headway::inject {

enum class Act : std::uint8_t {
  // Those that put work into a stream.
  kernel,
  graph,
  copy,
  host_function,
  record,
  event_wait,
  value_wait,
  value_write,
  allocation,
  // Those that ask about work.
  stream_query,
  event_query,
  // Those that wait for it.
  stream_sync,
  event_sync,
  device_sync,
  blocking_copy,
  free,
  // The rest.
  other,
};

struct Call {
  Act act;
  cudaStream_t stream;  ///< Never null: cudaStreamLegacy for a call that names none.
  std::function<cudaError_t(cudaStream_t)> make_in;

  [[nodiscard]] cudaError_t make() const { return make_in(stream); }

  [[nodiscard]] bool submits() const { return act < Act::stream_query; }
  [[nodiscard]] bool asks() const { return !submits() && act < Act::stream_sync; }
  [[nodiscard]] bool waits() const { return act >= Act::stream_sync && act < Act::other; }
};

using Handler = std::function<cudaError_t(const Call&)>;

/// Hands every call to the handler, which sees it ahead of those added earlier.
void intercept(Handler handler);
/// The same, for calls of one sort.
void intercept(Act act, Handler handler);

/// Assign to it where a handler needs the call's other arguments.
template <auto function>
inline std::function<std::remove_pointer_t<decltype(function)>> replacement;

/// Until the condition holds, all calls go straight to the real runtime.
void stay_out_until(bool (*condition)());

/// Runs once the worker's main has returned, while CUDA is still up.
void after_main(std::function<void()> action);
void finish_interposing();

}  // namespace headway::inject
