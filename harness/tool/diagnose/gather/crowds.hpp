#pragma once

#include "harness/tool/diagnose/gather/debugger_output.hpp"

namespace headway::diagnosis::gdb {

/// Says which kernels stand still, and groups their threads by what the machine code has them do, and where.
Look compare_sessions(const Session& first, const Session& second);

}  // namespace headway::diagnosis::gdb
