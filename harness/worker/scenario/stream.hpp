#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <type_traits>

#include "harness/base/support/time.hpp"
#include "harness/worker/scenario/check.hpp"
#include "kernels/kernel.hpp"

namespace headway {

struct Grid {
  unsigned blocks = 1;
  unsigned threads = 1;
  std::size_t shared_bytes = 0;
  unsigned cluster_blocks = 0;
  bool cooperative = false;
  bool dependent = false;  ///< May start before the kernel ahead of it ends: programmatic dependent launch.
};

class Event;

class Stream {
 public:
  /// Non-blocking: it has no order with the legacy stream.
  Stream() : Stream(cudaStreamNonBlocking) {}
  static Stream blocking() { return Stream(cudaStreamDefault); }
  static Stream with_priority(int priority) { return Stream(cudaStreamNonBlocking, priority); }
  static Stream legacy() { return borrowed(cudaStreamLegacy); }
  static Stream per_thread() { return borrowed(cudaStreamPerThread); }
  static Stream borrowed(cudaStream_t handle) { return Stream(handle); }

  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  operator cudaStream_t() const { return handle_; }

  /// For a launch that may be refused.
  template <class... Parameters>
  [[nodiscard]] cudaError_t try_launch(Grid grid, const kernels::Kernel<Parameters...>& kernel,
                                       std::type_identity_t<Parameters>... arguments) const {
    std::array<void*, sizeof...(Parameters)> addresses{static_cast<void*>(&arguments)...};
    return launch_untyped(grid, kernel.entry, kernel.name, addresses.data());
  }

  template <class... Parameters>
  void launch(Grid grid, const kernels::Kernel<Parameters...>& kernel,
              std::type_identity_t<Parameters>... arguments) const {
    check(try_launch(grid, kernel, arguments...), std::string("the launch of ") + kernel.name);
  }

  /// One thread.
  template <class... Parameters>
  void launch(const kernels::Kernel<Parameters...>& kernel,
              std::type_identity_t<Parameters>... arguments) const {
    launch(Grid{}, kernel, arguments...);
  }

  void wait(const Event& event) const;

  /// One cudaStreamQuery.
  [[nodiscard]] bool idle() const;
  /// The same, for its side effect: it makes a batching driver submit the work.
  void flush() const;
  /// Polls until the stream is idle. That is the only wait that CUDA promises to end.
  void finish() const;

 private:
  explicit Stream(int flags, int priority = 0);
  explicit Stream(cudaStream_t handle) : handle_(handle) {}
  cudaError_t launch_untyped(Grid grid, const void* entry, const char* name, void** arguments) const;

  cudaStream_t handle_ = nullptr;
  bool owned_ = false;
};

class Event {
 public:
  explicit Event(unsigned flags = cudaEventDisableTiming);
  static Event timed() { return Event(cudaEventDefault); }
  static Event borrowed(cudaEvent_t handle) { return {handle, false}; }

  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event();

  operator cudaEvent_t() const { return handle_; }

  void record(const Stream& stream) const;
  /// One cudaEventQuery.
  [[nodiscard]] bool done() const;
  /// Both events must be timed and complete.
  [[nodiscard]] Seconds time_since(const Event& earlier) const;

 private:
  Event(cudaEvent_t handle, bool owned) : handle_(handle), owned_(owned) {}

  cudaEvent_t handle_ = nullptr;
  bool owned_ = true;
};

}  // namespace headway
