#pragma once

#include "harness/tool/diagnose/trace.hpp"

namespace headway::diagnosis {

inline constexpr Seconds usual_symbol_time{10};

/// Demangles the kernels' names, and has addr2line name the frames. Without it, or without symbols, a frame
/// stays a module and an offset. So it does once `time_limit` is up.
void add_symbols(Trace& trace, Seconds time_limit = usual_symbol_time);

}  // namespace headway::diagnosis
