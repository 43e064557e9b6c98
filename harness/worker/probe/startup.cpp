#include "harness/worker/probe/startup.hpp"

#include <fmt/format.h>

#include "harness/base/os/os.hpp"

namespace headway {

Machine explain(const FailedStartup& startup) {
  const auto absent = [](std::string problem) {
    return Machine{.state = GpuState::absent, .problem = std::move(problem)};
  };
  const bool nvml_sees_gpu = startup.nvml_devices.value_or(0) > 0;
  if (!nvml_sees_gpu && (!startup.driver_installed || startup.error == StartupError::stub_library)) {
    return absent("no NVIDIA driver is installed");
  }
  if (!nvml_sees_gpu && startup.gpus_withheld)
    return absent("this process may open no GPU: its container or job was given none");
  // The runtime says the same of a driver that it cannot load at all.
  const std::string supported = startup.facts.get("cuda_driver");
  if (startup.error == StartupError::driver_too_old && supported != unknown_fact) {
    const std::string_view major = split(supported, '.').front();
    const bool has_toolkit = major.size() > 1 && major >= "12";
    return {.state = GpuState::unsupported,
            .problem =
                fmt::format("Headway was built with CUDA {}, and this driver supports only CUDA {}; {}",
                            startup.facts.get("cuda_runtime"), supported,
                            has_toolkit ? fmt::format("build with CUDA {}", major)
                                        : "it needs driver 525 or later")};
  }
  if (startup.error == StartupError::no_device) {
    if (nvml_sees_gpu && startup.devices_filtered) return absent("CUDA_VISIBLE_DEVICES hides every GPU");
    if (!nvml_sees_gpu && !startup.hardware_present) return absent("the NVIDIA driver finds no GPU");
  }
  std::string problem = "the NVIDIA driver is installed but fails to start: " + startup.message;
  if (!startup.nvml_failure.empty()) problem += "; NVML says: " + startup.nvml_failure;
  return {.state = GpuState::broken, .problem = problem};
}

Ailment explain(KernelError error, const std::string& message, const Fingerprint& facts) {
  if (error == KernelError::out_of_memory)
    return {GpuState::busy, "the GPU is busy: other processes hold its memory; " + message};
  if (error == KernelError::unavailable) {
    return {GpuState::busy,
            fmt::format("the GPU is busy: it takes no other process, and its compute mode is {}; {}",
                        facts.get("compute_mode"), message)};
  }
  if (error == KernelError::other) return {GpuState::broken, message};
  const std::string architecture = facts.get("architecture");
  const bool dropped = (architecture == "maxwell" || architecture == "pascal" || architecture == "volta") &&
                       !facts.get("cuda_runtime").starts_with("12.");
  return {
      GpuState::unsupported,
      fmt::format("this build, made with CUDA {}, has no code that runs on compute capability {} under this "
                  "driver; {}",
                  facts.get("cuda_runtime"), facts.get("compute_capability"),
                  dropped ? "build with CUDA 12"
                          : "name this GPU in CMAKE_CUDA_ARCHITECTURES, or build with the driver's own CUDA "
                            "version")};
}

void add_driver_stack(Fingerprint& facts) {
  os::DriverStack stack = os::driver_stack();
  // The driver itself loads this one, and shows it every call.
  if (const auto tool = os::environment_variable("CUDA_INJECTION64_PATH").value_or(""); !tool.empty())
    stack.interposers.insert(to_text(to_path(tool).filename()));
  if (!stack.version.empty()) facts.set("user_mode_driver", stack.version);
  facts.set(interposers_fact, join({stack.interposers.begin(), stack.interposers.end()}, " "));
  facts.set(preloaded_fact, join({stack.preloaded.begin(), stack.preloaded.end()}, " "));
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
