#pragma once

#include "harness/model/trace_buffer.hpp"
#include "harness/tool/diagnose/trace.hpp"

namespace headway::diagnosis {

enum class Depth : std::uint8_t { threads, all };

/// Reads the buffer of a process, which may still be writing it, may have scribbled on it, or may have none.
/// Its frames are left unnamed, and `ended` is when it called exit.
Process read_buffer(const tracer::TraceBuffer* buffer, Clock::time_point start, Depth depth);

bool has_passed_marker(const tracer::TraceBuffer& buffer, const Call& call);

}  // namespace headway::diagnosis
