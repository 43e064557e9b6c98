// Defects in what comes back to the host: host functions, errors and printed output.

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "harness/worker/inject/declare.hpp"
#include "harness/worker/inject/misorder.hpp"

namespace headway::inject {
namespace {

DEFECT(early_host_function, "A host function does not wait for earlier work in its stream.",
       {.clauses = {"HOSTFN-1"}, .scenarios = {"host_function.waits_for_earlier_work"}}) {
  intercept(Operation::host_function, jump_ahead);
}

DEFECT(late_host_function, "Neither later work nor a sync waits for the first host function.",
       {.clauses = {"HOSTFN-1"},
        .scenarios = {"host_function.holds_later_work", "host_function.ordered_by_event",
                      "host_function.lock_released_before_sync"}}) {
  intercept(Operation::host_function, only_first(1, fall_behind));
}

DEFECT(callback_runs_twice, "A stream callback is called twice.",
       {.clauses = {"HOSTFN-5"}, .scenarios = {"host_function.callback_runs_once"}}) {
  intercept(Operation::host_function, only_first(1, [](const Call& call) {
              must(call.make());
              return call.make();
            }));
}

DEFECT(host_function_survives_fault, "A queued host function is called after a device fault.",
       {.clauses = {"HOSTFN-4"}, .scenarios = {"host_function.after_fault"}}) {
  replacement<cudaLaunchHostFunc> = [](cudaStream_t stream, cudaHostFn_t function, void* data) {
    return call_in_turn(stream, [=] { function(data); });
  };
}

DEFECT(swallowed_last_error, "A refused launch does not become the last error.",
       {.clauses = {"ERR-2"}, .scenarios = {"error.last_error_per_thread"}}) {
  intercept(Operation::launch, [](const Call& call) {
    const cudaError_t status = call.make();
    cudaGetLastError();
    return status;
  });
}

DEFECT(peek_clears_error, "cudaPeekAtLastError clears the error.",
       {.clauses = {"ERR-2"}, .scenarios = {"error.last_error_per_thread"}}) {
  replacement<cudaPeekAtLastError> = cudaGetLastError;
}

DEFECT(swallowed_fault, "No call reports a failed device assert.",
       {.clauses = {"ERR-1", "ERR-5", "CDP-17"},
        .scenarios = {"error.assert_is_reported", "error.fault_is_sticky",
                      "dynamic_parallelism.child_fault_reaches_host"}}) {
  intercept(swallowing(cudaErrorAssert));
}

// The driver may print at any time after the launch, not only inside a sync.
DEFECT(lost_device_output, "What a kernel prints never appears.",
       {.clauses = {"PRINTF-1"}, .scenarios = {"printf.flushed_by_waits"}}) {
  static int output = -1;
  intercept([](const Call& call) {
    if (call.operation == Operation::launch && output < 0) {
      output = dup(STDOUT_FILENO);
      static const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
      dup2(nowhere, STDOUT_FILENO);
    }
    const cudaError_t status = call.make();
    if (waits(call.operation) && output >= 0) {
      std::fflush(stdout);
      dup2(output, STDOUT_FILENO);
      close(std::exchange(output, -1));
    }
    return status;
  });
}

DEFECT(printf_buffer_resizes, "The printf buffer can be resized after a kernel has printed.",
       {.clauses = {"PRINTF-2"}, .scenarios = {"printf.buffer_rules"}}) {
  intercept(Operation::set_limit, swallowing(cudaErrorInvalidValue));
}

}  // namespace
}  // namespace headway::inject
