#pragma once

#include "harness/tool/diagnose/situation.hpp"

// How the parts of a trace are named to a reader.
namespace headway::diagnosis {

/// Empty where the call has none, or its name was not traced.
std::string kernel_of(const Process& process, const Call& call);

/// The frames from the program's own code outwards, past the CUDA runtime and the stubs that nvcc makes.
std::span<const Frame> callers_of(const Process& process, const Call& call);

/// The runtime call that made this driver call. Empty if there was none, or symbols do not say.
std::string runtime_call_of(const Process& process, const Call& call);

/// "main at app.cu:12", or as much of that as is known.
std::string phrase(const Frame& frame);
/// "stream 2", "the legacy stream"
std::string phrase(const StreamId& stream);
/// "4.2 s"
std::string phrase(Seconds span);
/// "CUDA_MODULE_LOADING=EAGER"
std::string phrase(Change change);

/// "cudaFree (cuMemFree)"
std::string call_phrase(const Process& process, const Call& call);
/// "kernel wait(int*)", "host function log", or the call's name.
std::string work_phrase(const Process& process, const Call& call);
/// "kernel wait(int*) in stream 2"
std::string placed_work_phrase(const Process& process, const Call& call);
/// "has been in cuStreamSynchronize on stream 2 for 4.2 s"
std::string stance_phrase(const Process& process, const Stance& stance);

}  // namespace headway::diagnosis
