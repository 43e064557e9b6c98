#pragma once

#include "harness/model/trace_buffer.hpp"

namespace headway::tracer {

/// Makes an empty buffer for this process, sends it to `headway`, and maps it for good. Null if that fails,
/// or nobody listens.
TraceBuffer* share_new_buffer();

}  // namespace headway::tracer
