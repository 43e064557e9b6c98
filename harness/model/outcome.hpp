#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "harness/base/support/enum_names.hpp"

namespace headway {

/// What was seen, before any expectation is consulted.
enum class Outcome : std::uint8_t { pass, batch, hang, wrong, watchdog, crash, timeout, inconclusive, skip };

constexpr auto names_of(Outcome /*tag*/) {
  return std::to_array<std::string_view>(
      {"pass", "batch", "hang", "wrong", "watchdog", "crash", "timeout", "inconclusive", "skip"});
}

/// Whether the outcome says anything about the platform.
constexpr bool is_conclusive(Outcome outcome) {
  return outcome != Outcome::inconclusive && outcome != Outcome::skip;
}

/// No clause allows these, so they are defects even in a hazard.
constexpr bool is_breakdown(Outcome outcome) {
  return outcome == Outcome::crash || outcome == Outcome::timeout;
}

/// An outcome held against the scenario's kind and the expectations, from the mildest to the gravest.
enum class Verdict : std::uint8_t { expected, skipped, waived, unrecorded, changed, error, violation };

constexpr auto names_of(Verdict /*tag*/) {
  return std::to_array<std::string_view>(
      {"expected", "skipped", "waived", "unrecorded", "changed", "error", "violation"});
}

/// What an expectation rests on.
enum class Evidence : std::uint8_t { measured, reported, predicted };

constexpr auto names_of(Evidence /*tag*/) {
  return std::to_array<std::string_view>({"measured", "reported", "predicted"});
}

}  // namespace headway
