#pragma once

#include "harness/model/trace_buffer.hpp"

namespace headway::tracer {

/// Makes an empty record for this process in the folder, and maps it for good. Null if that fails.
Record* map_new_record(const char* folder);

}  // namespace headway::tracer
