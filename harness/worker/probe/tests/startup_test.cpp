#include "harness/worker/probe/startup.hpp"

#include <gtest/gtest.h>

namespace headway {
namespace {

TEST(Startup, TellsNoGpuFromABrokenDriver) {
  using enum StartupError;
  const std::string no_driver = "absent: no NVIDIA driver is installed";
  const std::string broken = "broken: the NVIDIA driver is installed but fails to start: ";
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
      {{.message = "803", .driver_installed = true, .nvml_failure = "mismatch"},
       broken + "803; NVML says: mismatch"},
  };
  for (std::size_t row = 0; row < cases.size(); ++row) {
    const Machine machine = explain(cases[row].first);
    EXPECT_EQ(std::string(name_of(machine.state)) + ": " + machine.problem, cases[row].second)
        << "row " << row;
  }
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
