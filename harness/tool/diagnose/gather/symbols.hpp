#pragma once

#include "harness/tool/diagnose/trace.hpp"

namespace headway::diagnosis {

/// Has addr2line name the frames of each process that lacks symbols. Without it, or without symbols, a frame
/// stays a module and an offset. So does a framework's, and any once `time_limit` is up.
void add_symbols(Trace& trace, Seconds time_limit = Seconds(10));

}  // namespace headway::diagnosis
