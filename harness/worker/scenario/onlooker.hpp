#pragma once

#include <string>

#include "kernels/kernel.hpp"

// A thread that watches mapped words and puts kernels on the scenario's timeline. It makes no CUDA call, and
// has no say in the outcome.
namespace headway {

/// The word is a kernels::WaitState.
void watch_waiter(const kernels::Word* state, std::string name);
/// The word becomes nonzero when the work has run.
void watch_marker(const kernels::Word* flag, std::string name);

}  // namespace headway
