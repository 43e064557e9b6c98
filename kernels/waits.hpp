#pragma once

#include <cstdint>

#include "kernels/deadline.hpp"

namespace headway::kernels {

/// What a waiting kernel writes to its `state` word.
enum class WaitState : std::uint8_t { not_started, waiting, released, gave_up };

/// (deadline, flag, state): waits for the flag to be nonzero.
using WaitKernel = Kernel<Deadline, const Word*, Word*>;
extern const WaitKernel wait_for_flag;
/// Reads the flag as a plain variable, which the compiler may keep in a register.
extern const WaitKernel wait_for_plain_flag;

/// (deadline, span, done): keeps the GPU busy for the span, then adds one to `done`.
extern const Kernel<Deadline, Nanoseconds, Word*> work_for;

}  // namespace headway::kernels
