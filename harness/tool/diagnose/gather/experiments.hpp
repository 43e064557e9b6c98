#pragma once

#include "harness/base/os/recorded_input.hpp"
#include "harness/tool/diagnose/gather/traced_run.hpp"

namespace headway::diagnosis {

/// Runs the command once more under each change, with the first run's input and its output dropped. If any
/// changes the outcome, an unchanged control follows. Adds all that to the first run's trace, and stops early
/// if the user interrupts. `announce` hears of each rerun before it starts.
void run_experiments(const Command& command, const Watch& watch, os::RecordedInput& input, Trace& first,
                     const std::function<void(std::optional<Change>)>& announce);

}  // namespace headway::diagnosis
