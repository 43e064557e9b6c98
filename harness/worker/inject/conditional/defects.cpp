// Defects that strike only under a condition, as real ones do: each misbehaviour here under each condition
// that suits it. None knows of any scenario.

#include <mutex>

#include "harness/worker/inject/conditional/conditions.hpp"
#include "harness/worker/inject/declare.hpp"
#include "harness/worker/inject/misorder.hpp"

namespace headway::inject {
namespace {

struct Misbehaviour {
  const char* name;
  const char* phrase;
  const char* clause;
  Operation operation;
  cudaError_t (*strike)(const Call&);
};

cudaError_t claim_done(const Call& call) { return swallowing(cudaErrorNotReady)(call); }
/// The kernel that delays it uses the primary context's memory, which a second context must not touch.
cudaError_t fall_a_little_behind(const Call& call) {
  return is_in_second_context() ? call.make() : fall_behind_by(Seconds(200e-6), call);
}

constexpr auto misbehaviours = std::to_array<Misbehaviour>({
    {"wait_lost", "A wait for an event holds nothing back", "EVENT-2", Operation::wait_event, pretend},
    {"context_wait_lost", "A whole context's wait for an event holds nothing back", "CTX-3",
     Operation::context_wait, pretend},
    {"record_empty", "An event's record captures no work", "EVENT-1", Operation::record_event, jump_ahead},
    {"signal_early", "A semaphore's signal does not wait for its stream", "EXTSEM-1",
     Operation::semaphore_signal, jump_ahead},
    {"semaphore_wait_lost", "A wait for a semaphore holds nothing back", "EXTSEM-3",
     Operation::semaphore_wait, pretend},
    {"kernel_early", "A kernel does not wait for its stream", "STREAM-1", Operation::launch, jump_ahead},
    {"copy_early", "A copy does not wait for its stream", "STREAM-1", Operation::copy, jump_ahead},
    {"memset_early", "A memset does not wait for its stream", "STREAM-1", Operation::fill, jump_ahead},
    {"host_function_early", "A host function does not wait for its stream", "HOSTFN-1",
     Operation::host_function, jump_ahead},
    {"graph_early", "A graph does not wait for its stream", "GRAPH-2", Operation::graph_launch, jump_ahead},
    {"kernel_late", "Later work does not wait for a kernel", "STREAM-1", Operation::launch,
     fall_a_little_behind},
    {"copy_late", "Later work does not wait for a copy", "STREAM-1", Operation::copy, fall_a_little_behind},
    {"sync_early", "A stream sync returns at once", "STREAM-6", Operation::stream_sync, pretend},
    {"event_query_false", "A pending event is reported complete", "EVENT-5", Operation::event_query,
     claim_done},
});

void install_conditional(const Misbehaviour& misbehaviour, const Trigger& trigger) {
  struct Memory {
    std::mutex mutex;
    History history;
    bool has_launched = false;
  };
  static Memory& memory = *new Memory;  // to outlive CUDA
  intercept([&](const Call& call) {
    std::unique_lock lock(memory.mutex);
    // What a program does ahead of its first kernel is to set itself up.
    memory.has_launched |= call.operation == Operation::launch || call.operation == Operation::graph_launch;
    // Captured work does not run, and a strike there would only end the capture with an error.
    thread_local bool capturing = false;
    capturing = call.details.name == "cudaStreamBeginCapture" ||
                (capturing && call.details.name != "cudaStreamEndCapture");
    const bool strikes = memory.has_launched && !capturing && call.operation == misbehaviour.operation &&
                         trigger.holds(memory.history.before(call));
    lock.unlock();
    const cudaError_t status = strikes ? misbehaviour.strike(call) : call.make();
    lock.lock();
    if (status == cudaSuccess && !capturing) memory.history.add(call);
    return status;
  });
}

bool declare_conditional_defects() {
  for (const Misbehaviour& misbehaviour : misbehaviours) {
    for (const Trigger& trigger : triggers()) {
      if (!trigger.suits(misbehaviour.operation)) continue;
      declare(InjectionKind::defect, Variant::injected, std::string(misbehaviour.name) + "." + trigger.name,
              std::string(misbehaviour.phrase) + " if " + trigger.phrase + ".",
              {.clauses = {misbehaviour.clause}, .conditional = true},
              [&misbehaviour, &trigger] { install_conditional(misbehaviour, trigger); });
    }
  }
  return true;
}

[[maybe_unused]] const bool conditional_defects_declared = declare_conditional_defects();

}  // namespace
}  // namespace headway::inject
