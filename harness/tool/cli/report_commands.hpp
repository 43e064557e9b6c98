#pragma once

#include <filesystem>

#include "harness/tool/cli/commands.hpp"

namespace headway::cli {

/// Writes report.html and junit.xml. It complains of a failure and goes on, so that the exit status stays the
/// run's. Call it as a run begins too: if the run is killed, no earlier run's report then speaks for it.
void leave_reports(const Inputs& inputs, const Run& run, const std::filesystem::path& folder);

}  // namespace headway::cli
