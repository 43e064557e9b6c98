#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "harness/base/os/command.hpp"
#include "harness/base/support/enum_names.hpp"
#include "harness/base/support/time.hpp"

namespace headway::diagnosis {

using headway::name_of;  // so that argument-dependent lookup finds it for the enums here

/// The changes under which `--experiments` runs a program again.
enum class Change : std::uint8_t {
  eager_loading,
  one_connection,
  many_connections,
  blocking_launches,
  batching
};

constexpr auto names_of(Change /*tag*/) {
  return std::to_array<std::string_view>(
      {"eager_loading", "one_connection", "many_connections", "blocking_launches", "batching"});
}

/// A finding is proven by an error that CUDA returned, or by an experiment that cured a hang which an
/// unchanged rerun still has. Calls alone cannot tell a deadlock from work that is merely slow.
enum class Certainty : std::uint8_t { likely, proven };

constexpr auto names_of(Certainty /*tag*/) { return std::to_array<std::string_view>({"likely", "proven"}); }

struct Finding {
  std::string hazard;  ///< The scenario that shows it.
  Certainty certainty = Certainty::likely;
  std::string evidence;  ///< What was seen.
  std::string cause;     ///< How that makes a hang, and what else would look the same.
  std::string advice;
};

enum class Fate : std::uint8_t { finishes, fails, hangs, runs_on, untried };

constexpr auto names_of(Fate /*tag*/) {
  return std::to_array<std::string_view>({"finishes", "fails", "hangs", "runs_on", "untried"});
}

struct Experiment {
  Change change{};
  Fate fate{};
  std::vector<Finding> findings;
};

}  // namespace headway::diagnosis
