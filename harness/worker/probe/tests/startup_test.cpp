#include "harness/worker/probe/startup.hpp"

#include <gmock/gmock.h>

namespace headway {
namespace {

TEST(Startup, TellsNoGpuFromABrokenDriver) {
  using enum StartupError;
  const std::string no_driver = "absent: no NVIDIA driver is installed";
  const std::string broken = "broken: the NVIDIA driver is installed but fails to start: ";
  const auto on_driver = [](const char* supported) {
    return FailedStartup{.error = driver_too_old,
                         .driver_installed = true,
                         .nvml_devices = 1,
                         .facts = Fingerprint({{"cuda_runtime", "13.0"}, {"cuda_driver", supported}})};
  };
  const std::string too_old =
      "unsupported: Headway was built with CUDA 13.0, and this driver supports only CUDA ";
  const std::vector<std::pair<FailedStartup, std::string>> cases = {
      {{}, no_driver},
      {{.hardware_present = true}, no_driver},
      {{.error = stub_library, .driver_installed = true}, no_driver},
      {{.error = no_device, .driver_installed = true, .nvml_devices = 0},
       "absent: the NVIDIA driver finds no GPU"},
      {{.error = no_device, .driver_installed = true, .devices_filtered = true, .nvml_devices = 1},
       "absent: CUDA_VISIBLE_DEVICES hides every GPU"},
      {{.error = no_device, .driver_installed = true, .hardware_present = true}, broken},
      {{.error = no_device, .driver_installed = true, .hardware_present = true, .devices_filtered = true},
       broken},
      {{.error = no_device, .driver_installed = true, .nvml_devices = 1}, broken},
      {{.error = stub_library, .driver_installed = true, .nvml_devices = 1}, broken},
      {{.error = no_device, .driver_installed = true, .hardware_present = true, .gpus_withheld = true},
       "absent: this process may open no GPU: its container or job was given none"},
      {on_driver("12.4"), too_old + "12.4; build with CUDA 12"},
      {on_driver("11.8"), too_old + "11.8; it needs driver 525 or later"},
      {on_driver("unknown"), broken},
      {{.message = "803", .driver_installed = true, .nvml_failure = "mismatch"},
       broken + "803; NVML says: mismatch"},
  };
  for (std::size_t row = 0; row < cases.size(); ++row) {
    const Machine machine = explain(cases[row].first);
    EXPECT_EQ(std::string(name_of(machine.state)) + ": " + machine.problem, cases[row].second)
        << "row " << row;
  }
}

TEST(Startup, TellsABusyGpuAndAWrongToolkitFromABrokenDriver) {
  const auto told = [](KernelError error, const char* architecture) {
    const Ailment ailment =
        explain(error, "it failed", Fingerprint({{"architecture", architecture}, {"cuda_runtime", "13.0"}}));
    return std::string(name_of(ailment.state)) + ": " + ailment.problem;
  };
  EXPECT_THAT(told(KernelError::out_of_memory, "hopper"), testing::StartsWith("busy: the GPU is busy"));
  EXPECT_THAT(told(KernelError::unavailable, "hopper"), testing::StartsWith("busy: the GPU is busy"));
  EXPECT_THAT(told(KernelError::no_code_for_gpu, "volta"),
              testing::AllOf(testing::StartsWith("unsupported"), testing::EndsWith("build with CUDA 12")));
  EXPECT_THAT(told(KernelError::no_code_for_gpu, "ampere"), testing::HasSubstr("CMAKE_CUDA_ARCHITECTURES"));
  EXPECT_EQ(told(KernelError::other, "hopper"), "broken: it failed");
}

TEST(Startup, NamesArchitecturesThatShareAMajorNumber) {
  EXPECT_EQ(architecture_name(7, 2), "volta");
  EXPECT_EQ(architecture_name(7, 5), "turing");
  EXPECT_EQ(architecture_name(8, 7), "ampere");
  EXPECT_EQ(architecture_name(8, 9), "ada");
  EXPECT_EQ(architecture_name(20, 1), "sm_20");
}

}  // namespace
}  // namespace headway
