#pragma once

#include <cupti_callbacks.h>

#include <optional>
#include <span>

#include "harness/model/traced_call.hpp"

// What the arguments of each CUDA call mean.
namespace headway::tracer {

struct Launch {
  CUfunction function = nullptr;
  std::uint64_t blocks = 0;
  unsigned threads = 0;
  unsigned shared_bytes = 0;
};

enum class Capture : std::uint8_t { unchanged, begins, ends };

struct Arguments {
  Operation operation = Operation::other;
  std::optional<CUstream> stream;  ///< Stream 0 is given as CU_STREAM_LEGACY or CU_STREAM_PER_THREAD.
  CUevent event = nullptr;
  Launch launch;
  /// The ends of a copy that may be in host memory.
  CUdeviceptr source = 0;
  CUdeviceptr destination = 0;
  /// These point into the call's own arguments.
  CUhostFn* host_function = nullptr;
  CUstreamCallback* callback = nullptr;
  CUstream* new_stream = nullptr;
  unsigned new_stream_flags = 0;
  Capture capture = Capture::unchanged;
};

Arguments decode(CUpti_CallbackDomain domain, CUpti_CallbackId call, const void* parameters);

/// Driver calls that only look something up. Frameworks make several for each launch, so they are not traced.
std::span<const CUpti_CallbackId> lookup_calls();

/// Runtime calls with which a program begins to use CUDA. In a forked child they may fail short of any driver
/// call that is traced.
std::span<const CUpti_CallbackId> opening_runtime_calls();

}  // namespace headway::tracer
