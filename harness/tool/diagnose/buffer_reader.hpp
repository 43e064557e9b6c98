#pragma once

#include <filesystem>

#include "harness/tool/diagnose/trace.hpp"

namespace headway::diagnosis {

/// Reads the buffer of a process, which may still be writing it, or may have scribbled on it. Kernel names
/// stay mangled and frames unnamed.
Process read_buffer(const std::filesystem::path& path, Clock::time_point start);

/// What can be read of a buffer at little cost.
struct Pulse {
  Clock::time_point last_submission;
  bool suspect = false;  ///< It was forked, or met a sticky error.
};

/// Empty until the tracer has started.
std::optional<Pulse> read_pulse(const std::filesystem::path& path);

}  // namespace headway::diagnosis
