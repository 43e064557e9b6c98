#include "harness/worker/probe/startup.hpp"

namespace headway {

Machine explain(const FailedStartup& startup) {
  const auto absent = [](std::string problem) {
    return Machine{.state = GpuState::absent, .problem = std::move(problem)};
  };
  const bool nvml_sees_gpu = startup.nvml_devices.value_or(0) > 0;
  if (!nvml_sees_gpu && (!startup.driver_installed || startup.error == StartupError::stub_library)) {
    return absent("no NVIDIA driver is installed");
  }
  if (startup.error == StartupError::no_device) {
    if (nvml_sees_gpu && startup.devices_filtered) return absent("CUDA_VISIBLE_DEVICES hides every GPU");
    if (!nvml_sees_gpu && !startup.hardware_present) return absent("the NVIDIA driver finds no GPU");
  }
  std::string problem = "the NVIDIA driver is installed but fails to start: " + startup.message;
  if (!startup.nvml_failure.empty()) problem += "; NVML says: " + startup.nvml_failure;
  return {.state = GpuState::broken, .problem = problem};
}

std::string architecture_name(int major, int minor) {
  switch (major) {
    case 5: return "maxwell";
    case 6: return "pascal";
    case 7: return minor < 5 ? "volta" : "turing";
    case 8: return minor < 9 ? "ampere" : "ada";
    case 9: return "hopper";
    case 10:
    case 11:
    case 12: return "blackwell";
    default: return "sm_" + std::to_string(major);
  }
}

}  // namespace headway
