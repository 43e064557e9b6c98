#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <string_view>

#include "harness/worker/core/tell.hpp"

namespace headway {

/// Ends the scenario on an error: `watchdog` for a launch timeout, `inconclusive` where memory ran out,
/// `crash` during start-up, and otherwise `wrong`.
void check(cudaError_t status, std::string_view call);
/// The driver API numbers its errors as the runtime does. A call that it does not support is a `skip`.
void check(CUresult status, std::string_view call);

/// The same finding without the unwinding, for destructors.
void check_in_cleanup(cudaError_t status, std::string_view call) noexcept;

constexpr std::string_view function_name(std::string_view call) { return call.substr(0, call.find('(')); }

}  // namespace headway

/// Makes a CUDA call, having told the supervisor, and checks it.
#define CUDA_CHECK(call)                             \
  (::headway::step(::headway::function_name(#call)), \
   ::headway::check((call), ::headway::function_name(#call)))

#define CUDA_CLEANUP(call)                           \
  (::headway::step(::headway::function_name(#call)), \
   ::headway::check_in_cleanup((call), ::headway::function_name(#call)))
