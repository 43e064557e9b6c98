// How errors are kept and reported. Faults come from a device assert, which harms nothing but its own
// context.

#include "harness/worker/scenario/child.hpp"
#include "harness/worker/scenario/scenario.hpp"
#include "kernels/diagnostics.hpp"

namespace headway {
namespace {

GUARANTEE(error, last_error_per_thread,
          "An ordinary error is its own thread's; a peek keeps it and a get clears it.",
          {.clauses = {"ERR-2"}}) {
  const cudaError_t refusal = Stream().try_launch({.threads = 2048}, kernels::store, Flag(), 1U);
  EXPECT_NE(refusal, cudaSuccess);
  EXPECT_EQ(on_another_thread(cudaGetLastError).get(), cudaSuccess);
  EXPECT_EQ(cudaPeekAtLastError(), refusal);
  EXPECT_EQ(cudaGetLastError(), refusal);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

GUARANTEE(error, assert_is_reported,
          "A failed assert gives cudaErrorAssert, and its message on standard error at the next sync.",
          {.clauses = {"ERR-5"}, .needs = {needs::driver_output}, .risk = Risk::gpu_fault}) {
  testing::internal::CaptureStderr();
  std::ignore = Stream::legacy().try_launch({}, kernels::fail_assert);
  const cudaError_t status = cudaDeviceSynchronize();
  const std::string message = testing::internal::GetCapturedStderr();

  EXPECT_EQ(status, cudaErrorAssert);
  EXPECT_NE(message.find("a deliberate failure"), std::string::npos);
}

HAZARD(error, launch_reports_fault, "The launch of a kernel that will fault returns the error itself.",
       {.clauses = {"ERR-3"},
        .remedy = "error.assert_is_reported",
        .advice = "Check the next sync too; a launch that succeeds has only been queued.",
        .risk = Risk::gpu_fault}) {
  const Stream stream;
  const cudaError_t launch = stream.try_launch({}, kernels::fail_assert);
  assume(fault_of(stream, launch) == cudaErrorAssert, "the kernel did not fault");
  EXPECT_EQ(launch, cudaErrorAssert);
}

GUARANTEE(
    error, fault_is_sticky,
    "After a fault all further work fails with its error, in any stream, and only a new process recovers.",
    {.clauses = {"ERR-1"},
     .reports = {"server-poisoned"},
     .needs = {needs::second_process},
     .risk = Risk::gpu_fault,
     .timeout = role_timeout + 20s}) {
  const Stream faulting;
  const Stream other;
  EXPECT_EQ(fault_of(faulting, faulting.try_launch({}, kernels::fail_assert)), cudaErrorAssert);
  std::ignore = cudaGetLastError();

  const Flag ran;
  void* memory = nullptr;
  EXPECT_EQ(fault_of(other, other.try_launch({}, kernels::store, ran, 1U)), cudaErrorAssert);
  EXPECT_NE(cudaMalloc(&memory, 1U << 24U), cudaSuccess);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorAssert);
  EXPECT_EQ(ran.value(), 0U);
  // MPS turns new clients away until the faulted one has gone.
  if (!needs::mps_may_be_on()) {
    EXPECT_EQ(kernel_runner.play(), 0);
  }
}

}  // namespace
}  // namespace headway
