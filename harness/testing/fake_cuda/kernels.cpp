// The real kernels' source, compiled for the host. A launch of any size runs as one thread.

#include <cuda_runtime_api.h>

#include <atomic>
#include <chrono>
#include <thread>
#include <tuple>

#include "harness/testing/fake_cuda/fake_cuda.hpp"
#include "kernels/deadline.hpp"

namespace headway::kernels {
namespace {

// NOLINTBEGIN(readability-identifier-naming): CUDA names these
constexpr uint3 threadIdx{}, blockIdx{}, blockDim{1, 1, 1}, gridDim{1, 1, 1};

inline void __threadfence_system() { std::atomic_thread_fence(std::memory_order_seq_cst); }
inline void __syncthreads() {}
inline int __syncthreads_and(int own) { return own; }
inline unsigned atomicAdd(unsigned* word, unsigned more) { return std::atomic_ref(*word).fetch_add(more); }
inline Nanoseconds atomicCAS(Nanoseconds* word, Nanoseconds expected, Nanoseconds value) {
  std::atomic_ref(*word).compare_exchange_strong(expected, value);
  return expected;
}
// NOLINTEND(readability-identifier-naming)

/// Every waiting kernel reads the clock, and there may be more of them than CPUs.
inline Nanoseconds now() {
  std::this_thread::yield();
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
}

template <class... Parameters, std::size_t... at>
std::tuple<Parameters...> copies_of([[maybe_unused]] void** arguments,
                                    std::index_sequence<at...> /*places*/) {
  return {*static_cast<Parameters*>(arguments[at])...};
}

template <class... Parameters>
Kernel<Parameters...> on_host(void (*function)(Parameters...), const char* name) {
  fake_cuda::register_kernel(reinterpret_cast<const void*>(function), [function](void** arguments) {
    const auto values = copies_of<Parameters...>(arguments, std::index_sequence_for<Parameters...>());
    return [function, values] { std::apply(function, values); };
  });
  return preloaded(function, name);
}

}  // namespace
}  // namespace headway::kernels

#undef HEADWAY_KERNEL
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a declarator
#define HEADWAY_KERNEL(name) decltype(name) name = on_host(name##_kernel, #name)

#include "kernels/board.cu"
#include "kernels/values.cu"
#include "kernels/waits.cu"

int headway::kernels::play_piece_with_chevrons(const Job& job, unsigned threads, cudaStream_t stream) {
  Job own = job;
  void* argument = &own;
  return cudaLaunchKernel(play_piece.entry, 1, threads, &argument, 0, stream);
}
