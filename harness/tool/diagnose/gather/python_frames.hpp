#pragma once

#include "harness/tool/diagnose/trace.hpp"

namespace headway::diagnosis {

struct PythonView {
  std::vector<Thread> threads;  ///< Each has only its id, its name and its Python frames.
  std::string problem;
};

bool runs_python(const Process& process);

/// Has py-spy read the interpreter's stacks, which does not pause it.
PythonView read_python_frames(std::uint32_t process);

/// Gives the process's threads their frames, and adds those that never called CUDA.
void add_python_frames(PythonView view, Process& process);

}  // namespace headway::diagnosis
