#pragma once

#include <functional>

#include "harness/tool/diagnose/trace.hpp"

namespace headway::diagnosis {

struct Watch {
  std::optional<Seconds> timeout;
  Seconds stall_after{10};
  /// Hears of each stall that lasts that long, while the program runs on. May be empty.
  std::function<void(const Trace&)> on_stall;
};

/// Runs a command under the supervisor with the tracer injected. The trace has no symbols yet.
/// Throws InputError if the command cannot start.
Trace run_traced(Command command, const Watch& watch);

}  // namespace headway::diagnosis
