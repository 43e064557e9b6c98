#pragma once

#include <filesystem>
#include <random>
#include <string>

#include "harness/base/os/os.hpp"

namespace headway {

/// A GPU id for one test, so that it waits for no other. Its lock file goes with it.
class ScratchGpu {
 public:
  ScratchGpu() = default;
  ScratchGpu(const ScratchGpu&) = delete;
  ScratchGpu& operator=(const ScratchGpu&) = delete;
  ~ScratchGpu() {
    std::error_code ignored;
    remove(lock_path_, ignored);
  }

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const std::filesystem::path& lock_path() const { return lock_path_; }

 private:
  std::string id_ = "fake-" + std::to_string(std::random_device()());
  std::filesystem::path lock_path_ = os::machine_lock_folder() / ("headway-gpu-" + id_ + ".lock");
};

}  // namespace headway
