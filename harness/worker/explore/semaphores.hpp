#pragma once

#include <deque>

#include "harness/worker/graphics/semaphore.hpp"

namespace headway::explore {

/// A timeline semaphore for each signal that a program may have.
class Semaphores {
 public:
  /// Skips the scenario where Vulkan cannot share any with CUDA.
  Semaphores();

  [[nodiscard]] CUexternalSemaphore at(std::size_t signal) const { return shared_.at(signal); }
  /// Ends every wait for the value or a lower one. Any thread may call it.
  void release_waits(std::uint64_t value) const;

 private:
  std::unique_ptr<graphics::VulkanClient> client_;
  std::deque<graphics::SharedSemaphore> shared_;
};

}  // namespace headway::explore
