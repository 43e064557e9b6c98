#pragma once

#include <cuda_runtime_api.h>

#include <optional>
#include <string>

#include "harness/base/support/time.hpp"
#include "kernels/deadline.hpp"

// What is set up before a scenario starts, and lasts as long as its process.
namespace headway {

/// Makes the context, loads the kernels and times a control.
void prepare();
bool is_prepared();

int device_attribute(cudaDeviceAttr attribute);
bool has_watchdog();
/// How many blocks of this size the whole GPU can hold at once.
unsigned resident_blocks(const void* kernel, int threads);

/// How long a trivial kernel took here, from launch to seen.
Seconds control_time();

/// How long to wait before calling something stalled. It grows with the control, so a slow machine is not a
/// hang.
Seconds patience();

/// Bounds all of the scenario's device-side waits: 4 s from the first, or 1 s under a watchdog.
kernels::Deadline deadline();

/// The same budget with its own clock, for rounds that each end before the next is launched.
kernels::Deadline fresh_deadline();

/// A bound for work that is long on purpose. What uses it must end before more is launched.
kernels::Deadline separate_deadline(Seconds budget);

kernels::Nanoseconds nanoseconds(Seconds span);

/// Ends every device-side wait, now and from now on. Makes no CUDA call.
void rescue();
bool rescued();

/// Set if a wait ran out of time, so that a gate may have opened by itself.
std::optional<std::string> spoiled();

/// A zeroed word of mapped pinned memory. It is never freed, since a free would wait for the GPU.
kernels::Word* new_mapped_word();

/// A non-blocking stream that the scenario's own work never uses.
cudaStream_t control_stream();

}  // namespace headway
