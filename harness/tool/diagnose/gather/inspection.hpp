#pragma once

#include "harness/tool/diagnose/gather/buffers.hpp"

namespace headway::diagnosis {

struct DebuggerChoice {
  bool allowed = true;
  std::string program;  ///< Empty for the usual one.
};

/// Adds to the trace of a living program what its buffers cannot tell: symbols, Python's frames, and a look
/// at the GPU of each process that seems to wait for it.
void inspect(Trace& trace, const Buffers& buffers, const DebuggerChoice& debugger);

/// Looks into processes that were started without Headway, and leaves them running. Throws InputError.
Trace inspect_untraced(const std::vector<std::uint32_t>& ids, const DebuggerChoice& debugger);

}  // namespace headway::diagnosis
