#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "harness/model/calls.hpp"

// What the tracer says about a call, besides its operation. No CUDA header is needed to read it.
namespace headway {

/// Which end of a copy is host memory that is not pinned.
enum class Pageable : std::uint8_t { neither, source, destination };

constexpr auto names_of(Pageable /*tag*/) {
  return std::to_array<std::string_view>({"neither", "source", "destination"});
}

/// Whether a process's calls could be seen.
enum class Tracing : std::uint8_t { on, cupti_missing, cupti_taken, cupti_failed, no_buffer };

/// Saved traces hold these spellings.
constexpr auto names_of(Tracing /*tag*/) {
  return std::to_array<std::string_view>({"on", "cupti_missing", "cupti_taken", "cupti_failed", "no_record"});
}

/// A CUresult. The runtime gives these the same numbers.
enum class CallResult : std::int32_t {  // NOLINT(performance-enum-size): it holds any code
  success = 0,
  not_initialized = 3,
  not_ready = 600,
  launch_timeout = 702,
};

/// After one of these, all further work in the process fails.
constexpr bool is_sticky(CallResult result) {
  const auto code = static_cast<std::int32_t>(result);
  return code == 700 || code == 702 || code == 710 || (code >= 714 && code <= 719);
}

}  // namespace headway
