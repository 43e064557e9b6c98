#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "harness/model/scenario.hpp"

namespace headway {

/// The GPU that the probe and the workers get to see. By default they see all, and use the first.
struct Device {
  std::string name;         ///< As the user gave it.
  Environment environment;  ///< Hides every other GPU.

  /// `name` is a UUID, or a number that counts the visible GPUs from 0, as a CUDA program would. `visible` is
  /// CUDA_VISIBLE_DEVICES, whose list is never left. Throws InputError.
  static Device choose(std::string_view name, const std::optional<std::string>& visible);
};

/// The id of the GPU that CTest's resource allocation gave this test; empty without a resource spec file.
std::optional<std::string> gpu_from_ctest();

}  // namespace headway
