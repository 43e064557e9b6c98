#pragma once

#include "harness/tool/diagnose/gather/debugger_output.hpp"

namespace headway::diagnosis {

struct DebuggerView {
  std::optional<Look> look;
  std::string problem;  ///< Why there is no look.
  std::vector<gdb::HostThread> host_threads;
};

enum class HostThreads : std::uint8_t { unwanted, wanted };

/// Attaches cuda-gdb to a process twice, which pauses it for about a second each time. An empty `program`
/// means the one on PATH, or else the toolkit's.
DebuggerView look_with_debugger(const std::string& program, std::uint32_t process, HostThreads host_threads);

}  // namespace headway::diagnosis
