#pragma once

#include "harness/tool/diagnose/traced_run.hpp"

namespace headway::diagnosis {

/// Runs the command once more under each change, with no input and its output dropped. Stops early if the
/// user interrupts. `announce` hears of each before it starts.
std::vector<Experiment> run_experiments(const Command& command, const Watch& watch, const Trace& by_default,
                                        const std::function<void(Change)>& announce);

}  // namespace headway::diagnosis
