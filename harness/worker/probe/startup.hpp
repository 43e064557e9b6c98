#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "harness/model/fingerprint.hpp"

namespace headway {

enum class StartupError : std::uint8_t { no_device, stub_library, driver_too_old, other };

/// What can be seen of a machine on which CUDA did not start.
struct FailedStartup {
  StartupError error = StartupError::other;
  std::string message;
  bool driver_installed = false;
  bool hardware_present = false;
  bool devices_filtered = false;  ///< CUDA_VISIBLE_DEVICES is set.
  std::optional<unsigned> nvml_devices;
  std::string nvml_failure;
  bool gpus_withheld = false;  ///< As from a container that was given none.
  Fingerprint facts;
};

/// Tells "no GPU", which skips a run, from a broken driver, which fails it. CUDA's error alone cannot: it
/// says "no device" also when the kernel module has not loaded.
Machine explain(const FailedStartup& startup);

enum class KernelError : std::uint8_t { out_of_memory, unavailable, no_code_for_gpu, other };

/// Why a first kernel did not run, on a machine where CUDA did start.
Ailment explain(KernelError error, const std::string& message, const Fingerprint& facts);

/// Adds `user_mode_driver`, `interposers` and `preloaded`. Call it once CUDA has tried to start.
void add_driver_stack(Fingerprint& facts);

/// "hopper" for 9.0. A GPU newer than this table gets "sm_" and its major number.
std::string architecture_name(int major, int minor);

}  // namespace headway
