#pragma once

#include <future>
#include <optional>
#include <string>
#include <thread>

#include "harness/base/supervisor/supervisor.hpp"

namespace headway {

/// A supervised process that runs beside the scenarios, for as long as this object lives. It must print
/// something once it is ready, and then keep printing: it is killed at its next word.
class Companion {
 public:
  /// Returns once it is ready, has ended, or has been silent for the timeout. Throws InputError.
  Companion(const Command& command, Seconds timeout);

  /// Why it is not running, if it is not.
  [[nodiscard]] std::optional<std::string> trouble() const;

 private:
  std::shared_future<Execution> ended_;
  std::jthread thread_;
};

}  // namespace headway
