// Defects in external semaphores. Every signal and wait is still made, only in the wrong place, so each wait
// gets its signal and each binary signal is spent.

#include <utility>

#include "harness/worker/inject/declare.hpp"
#include "harness/worker/inject/misorder.hpp"

namespace headway::inject {
namespace {

Handler after_first(Handler handler) {
  return [first = true, handler = std::move(handler)](const Call& call) mutable {
    return std::exchange(first, false) ? call.make() : handler(call);
  };
}

DEFECT(semaphore_signal_overtakes, "An external semaphore is signalled ahead of its stream's earlier work.",
       {.clauses = {"EXTSEM-1"},
        .scenarios = {"graphics.binary_cuda_to_vulkan", "graphics.timeline_cuda_to_vulkan",
                      "graphics.signal_follows_memset", "graphics.signal_follows_upload"}}) {
  intercept(Operation::semaphore_signal, jump_ahead);
}

DEFECT(dropped_semaphore_wait, "A wait for an external semaphore holds nothing back.",
       {.clauses = {"EXTSEM-2", "EXTSEM-3"},
        .scenarios = {"graphics.binary_vulkan_to_cuda", "graphics.timeline_vulkan_to_cuda"}}) {
  intercept(Operation::semaphore_wait, step_aside);
}

DEFECT(semaphore_stays_signalled, "Only the first wait for an external semaphore holds anything back.",
       {.clauses = {"EXTSEM-2", "EXTSEM-3"},
        .scenarios = {"graphics.binary_vulkan_to_cuda", "graphics.timeline_vulkan_to_cuda"}}) {
  intercept(Operation::semaphore_wait, after_first(step_aside));
}

}  // namespace
}  // namespace headway::inject
