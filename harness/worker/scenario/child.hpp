#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/base/supervisor/supervisor.hpp"

namespace headway {

/// As long as a worker gets to start the driver. A scenario that plays roles must allow for it.
inline constexpr Seconds role_timeout{30};

/// A part for a second process to play, in scenarios about how processes start and end. Define it at
/// namespace scope. Its body gets a process in which CUDA is untouched, and returns the exit status.
class Role {
 public:
  Role(std::string name, int (*body)());

  /// Runs it in a fresh copy of this program, under the supervisor, and returns its exit status. If it
  /// crashes, times out or is inconclusive, so is the scenario.
  [[nodiscard]] int play(const Environment& environment = {}) const;

  enum class AtMark : std::uint8_t { let_be, kill };
  /// The same, timed from its call of `mark_time` until it is gone. Inconclusive if it makes no such call.
  [[nodiscard]] Seconds time_to_go(AtMark action) const;
  static void mark_time();

  /// For main: plays the role that the arguments name, if they name one.
  static std::optional<int> dispatch(const std::vector<std::string>& arguments);

 private:
  std::string name_;
};

/// Runs a kernel and waits for it: the proof that CUDA works in a process.
int run_a_kernel();
extern const Role kernel_runner;

}  // namespace headway
