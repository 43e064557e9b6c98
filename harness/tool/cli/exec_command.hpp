#pragma once

#include "harness/base/supervisor/supervisor.hpp"
#include "harness/tool/cli/commands.hpp"

// For the commands that run a user's own program.
namespace headway::cli {

/// Runs what follows `--`. Throws InputError or Interrupted.
Execution supervise_command(const Options& options, const Environment& environment = {});

Outcome outcome_of(const Execution& execution);
/// "exit status 3"
std::string ending_of(const Execution& execution);

}  // namespace headway::cli
