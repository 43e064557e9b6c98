// Takes the place of under_test.cpp, so that the real scenarios with a graphics client run on the fake of
// CUDA.

#include "harness/base/os/os.hpp"
#include "harness/testing/fake_cuda/fake_cuda.hpp"
#include "harness/worker/graphics/tests/fake_vulkan.hpp"
#include "harness/worker/graphics/under_test.hpp"
#include "harness/worker/scenario/scenario.hpp"

namespace headway::graphics {
namespace {

/// Its frames are kernels. A fake that runs all work in one order is then a GPU that cannot preempt.
class KernelClient final : public Client {
 public:
  explicit KernelClient(bool paints) : paints_(paints) {}

  [[nodiscard]] bool started() const override { return picture_.value() == red_asked_; }
  [[nodiscard]] bool finished() const override { return stream_.idle(); }

 private:
  void paint(std::uint8_t red, unsigned coats) override {
    red_asked_ = red;
    if (paints_) stream_.launch(kernels::store, picture_, red);
    // A long draw is long, however the load on this machine has upset the timing of a coat.
    stream_.launch(kernels::work_for, fresh_deadline(), nanoseconds(coats == 1 ? 10ms : 900ms), Flag());
  }
  [[nodiscard]] std::uint8_t red() const override { return static_cast<std::uint8_t>(picture_.value()); }
  [[nodiscard]] unsigned most_coats() const override { return 2; }

  bool paints_;
  Stream stream_;
  Flag picture_;
  unsigned red_asked_ = 0;
};

bool client_is(std::string_view name) { return os::environment_variable("FAKE_CLIENT") == name; }

bool suits_test(const Device& device) {
  return client_is("software") ? device.in_software : device.uuid == Uuid{1, 2, 3};
}

}  // namespace

std::unique_ptr<Client> egl_client(DrawCalls calls) {
  if (client_is("software") || client_is("other_gpu")) return open_egl(suits_test, calls);
  if (client_is("never_preempted")) fake_cuda::behave(fake_cuda::Behaviour::serialized);
  return std::make_unique<KernelClient>(!client_is("blank"));
}

std::unique_ptr<VulkanClient> vulkan_client() {
  if (client_is("software") || client_is("other_gpu")) return open_vulkan(suits_test);
  return std::make_unique<FakeVulkan>();
}

}  // namespace headway::graphics
