// Defects in the order across contexts and processes. None delays work with a kernel, whose deadline would be
// in the memory of the primary context.

#include <map>
#include <utility>

#include "harness/worker/inject/declare.hpp"
#include "harness/worker/inject/misorder.hpp"
#include "harness/worker/scenario/driver.hpp"

namespace headway::inject {
namespace {

CUcontext current_context() {
  CUcontext context = nullptr;
  must(static_cast<cudaError_t>(driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent")(&context)));
  return context;
}

/// The handler gets the calls of this sort whose event was not last recorded in the current context.
void intercept_foreign(Operation operation, Handler handler) {
  static std::map<cudaEvent_t, CUcontext> recorded_in;
  intercept([operation, handler = std::move(handler)](const Call& call) {
    if (call.operation == Operation::record_event) recorded_in[call.details.event] = current_context();
    const bool foreign = call.operation == operation && recorded_in[call.details.event] != current_context();
    return foreign ? handler(call) : call.make();
  });
}

DEFECT(dropped_foreign_wait,
       "A wait for an event that another context or process recorded holds nothing back.",
       {.clauses = {"CTX-1", "IPC-1"},
        .scenarios = {"green_context.wait_holds_later_work", "second_*.wait_holds_later_work",
                      "ipc.*_waits_for_*"}}) {
  intercept_foreign(Operation::wait_event, pretend);
}

DEFECT(foreign_event_query_lies, "A pending event that another process recorded is reported complete.",
       {.clauses = {"IPC-1"}, .scenarios = {"ipc.query_until_done"}}) {
  intercept_foreign(Operation::event_query, swallowing(cudaErrorNotReady));
}

DEFECT(imported_memory_is_private, "An opened memory handle gives zeroed memory of the importer's own.",
       {.clauses = {"IPC-2"}, .scenarios = {"ipc.*_waits_for_*"}}) {
  replacement<cudaIpcOpenMemHandle> = [](void** memory, cudaIpcMemHandle_t /*handle*/, unsigned /*flags*/) {
    must(cudaMalloc(memory, sizeof(unsigned)));
    must(cudaMemset(*memory, 0, sizeof(unsigned)));
    return must(cudaDeviceSynchronize());
  };
  replacement<cudaIpcCloseMemHandle> = cudaFree;
}

DEFECT(context_record_captures_nothing, "An event that is recorded for a whole context captures no work.",
       {.clauses = {"CTX-2", "GREEN-1"},
        .scenarios = {"*.record_covers_all_streams", "green_context.primary_record_covers_it"}}) {
  intercept(Operation::context_record, pretend);
}

DEFECT(dropped_context_wait, "A whole context's wait for an event holds nothing back.",
       {.clauses = {"CTX-3", "GREEN-1"},
        .scenarios = {"*.wait_holds_all_streams", "green_context.primary_wait_holds_it"}}) {
  intercept(Operation::context_wait, pretend);
}

DEFECT(context_wait_spares_copies, "A whole context's wait for an event holds back kernels alone.",
       {.clauses = {"CTX-3"}, .scenarios = {"*.wait_holds_all_streams"}}) {
  intercept([awaited = cudaEvent_t{}](const Call& call) mutable {
    if (call.operation == Operation::context_wait) {
      awaited = call.details.event;
      return cudaSuccess;
    }
    if (call.operation == Operation::copy) awaited = nullptr;
    if (call.operation == Operation::launch && awaited != nullptr)
      must(cudaStreamWaitEvent(call.stream, std::exchange(awaited, nullptr)));
    return call.make();
  });
}

// A context's end waits through cudaDeviceSynchronize, which stays as it is.
DEFECT(context_sync_skips_streams, "cuCtxSynchronize waits for the legacy stream alone.",
       {.clauses = {"CTX-4", "GREEN-1"},
        .scenarios = {"*.sync_covers_own_work", "green_context.primary_sync_covers_it"}}) {
  replacement<cuCtxSynchronize> = [] {
    return static_cast<CUresult>(must(cudaStreamSynchronize(cudaStreamLegacy)));
  };
}

}  // namespace
}  // namespace headway::inject
