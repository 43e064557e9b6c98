#pragma once

#include <thread>

#include "harness/worker/graphics/client.hpp"
#include "harness/worker/scenario/stream.hpp"

namespace headway::graphics {

/// A semaphore of Vulkan's that CUDA has imported. Destroying it waits for the GPU, so declare it ahead of
/// any gate. Nothing can release a wait for a binary one but its signal: issue that first.
class SharedSemaphore {
 public:
  SharedSemaphore(VulkanClient& client, SemaphoreKind kind);
  SharedSemaphore(const SharedSemaphore&) = delete;
  SharedSemaphore& operator=(const SharedSemaphore&) = delete;
  ~SharedSemaphore();

  operator CUexternalSemaphore() const { return imported_; }

  void signal_in(const Stream& stream, std::uint64_t value) const;
  void wait_in(const Stream& stream, std::uint64_t value) const;
  /// For Vulkan's side.
  [[nodiscard]] SemaphoreValue at(std::uint64_t value) const { return {id_, value}; }

 private:
  /// As in real programs, a binary semaphore is given no value.
  [[nodiscard]] std::uint64_t for_cuda(std::uint64_t value) const {
    return kind_ == SemaphoreKind::timeline ? value : 0;
  }

  decltype(&cuDestroyExternalSemaphore) destroy_;
  SemaphoreKind kind_;
  SemaphoreId id_{};
  CUexternalSemaphore imported_ = nullptr;
};

/// Bounds a wait whose signal has not been issued. It raises the timeline semaphore from the host at a
/// rescue, at the deadline or at the end of its own life, whichever comes first.
class TimelineRescue {
 public:
  TimelineRescue(const VulkanClient& client, SemaphoreValue awaited);

 private:
  std::jthread thread_;
};

}  // namespace headway::graphics
