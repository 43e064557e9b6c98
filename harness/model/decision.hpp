#pragma once

#include "harness/model/results.hpp"

// What a run says of its driver. All of it follows from the catalog, the plan and the results, and no reader
// takes it from a file.
namespace headway {

/// Whether the plan was the whole catalog, or a shard's whole share of it.
enum class Scope : std::uint8_t { whole, selection };

constexpr auto names_of(Scope /*tag*/) { return std::to_array<std::string_view>({"whole", "selection"}); }

/// Of the planned scenarios alone, whatever the scope.
enum class Decision : std::uint8_t { qualified, not_qualified, incomplete, injected };

constexpr auto names_of(Decision /*tag*/) {
  return std::to_array<std::string_view>({"qualified", "not qualified", "incomplete", "injected"});
}

Scope scope_of(const Run& run);
Decision decide(const Run& run);
/// Only of such a run may a text say "qualified".
bool qualifies(const Run& run);
ExitStatus exit_status(const Run& run);

bool fails(const Result& result, const RunOptions& options);
bool nothing_ran(const Run& run);
/// Whether it is of the whole catalog, which has guarantees, and tested none of them.
bool skipped_every_guarantee(const Run& run);
/// Whether it tested too little to qualify, though it may have run to its end without a failure.
bool tested_too_little(const Run& run);

}  // namespace headway
