#pragma once

#include <algorithm>

#include "harness/testing/fake_cuda/fake_cuda.hpp"
#include "harness/worker/graphics/client.hpp"

namespace headway::graphics {

/// It shares timeline semaphores with the fake of CUDA, and draws nothing.
class FakeVulkan final : public VulkanClient {
 public:
  [[nodiscard]] Exported export_semaphore(SemaphoreKind /*kind*/) override {
    const int descriptor = exported_++;
    return {static_cast<SemaphoreId>(descriptor), descriptor};
  }
  void raise(SemaphoreValue least) const noexcept override {
    auto& value = fake_cuda::semaphore_at(static_cast<int>(least.semaphore));
    value = std::max(value.load(), least.value);
  }

  void begin_next_frame_after(SemaphoreValue /*awaited*/) override {}
  void end_next_frame_with(SemaphoreValue /*signalled*/) override {}
  [[nodiscard]] bool started() const override { return true; }
  [[nodiscard]] bool finished() const override { return true; }

 private:
  void paint(std::uint8_t /*red*/, unsigned /*coats*/) override {}
  [[nodiscard]] std::uint8_t red() const override { return 0; }
  [[nodiscard]] unsigned most_coats() const override { return 1; }

  int exported_ = 0;
};

}  // namespace headway::graphics
