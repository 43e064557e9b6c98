#pragma once

#include "harness/model/trace_buffer.hpp"

namespace headway::tracer {

/// Makes an empty buffer for this process in the folder, and maps it for good. Null if that fails.
TraceBuffer* map_new_buffer(const char* folder);

}  // namespace headway::tracer
