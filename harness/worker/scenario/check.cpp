#include "harness/worker/scenario/check.hpp"

#include <fmt/core.h>

#include "harness/worker/scenario/context.hpp"

namespace headway {
namespace {

Outcome outcome_of_error(cudaError_t status) {
  if (status == cudaErrorMemoryAllocation) return Outcome::inconclusive;
  // Both say that the driver is older than the toolkit, which is no fault of the driver's.
  if (status == cudaErrorCallRequiresNewerDriver || status == cudaErrorUnsupportedPtxVersion)
    return Outcome::skip;
  if (!is_prepared()) return Outcome::crash;
  return status == cudaErrorLaunchTimeout ? Outcome::watchdog : Outcome::wrong;
}

std::string describe_error(cudaError_t status, std::string_view call) {
  return fmt::format("{} returned {} ({})", call, cudaGetErrorName(status), static_cast<int>(status));
}

}  // namespace

void check(cudaError_t status, std::string_view call) {
  if (status != cudaSuccess) conclude(outcome_of_error(status), describe_error(status, call));
}

void check(CUresult status, std::string_view call) {
  if (status == CUDA_ERROR_NOT_SUPPORTED) conclude(Outcome::skip, fmt::format("needs {}", call));
  check(static_cast<cudaError_t>(status), call);
}

// NOLINTNEXTLINE(bugprone-exception-escape): only for want of memory, which is then a crash
void check_in_cleanup(cudaError_t status, std::string_view call) noexcept {
  // After a deliberate device assert, every call fails.
  if (status != cudaSuccess && status != cudaErrorAssert)
    find(outcome_of_error(status), describe_error(status, call));
}

}  // namespace headway
