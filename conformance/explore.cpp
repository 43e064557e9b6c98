// Generated programs, held against the ordering model. Each scenario leans towards other shapes of program.

#include "harness/worker/explore/campaign.hpp"
#include "harness/worker/explore/mixes.hpp"
#include "harness/worker/scenario/scenario.hpp"

namespace headway {
namespace {

Details exploring(std::vector<std::string> clauses) {
  clauses.insert(clauses.begin(), {"STREAM-1", "STREAM-2", "STREAM-4", "STREAM-6", "STREAM-7", "EVENT-1",
                                   "EVENT-2", "EVENT-3", "EVENT-5", "FP-4", "FP-5", "PDL-2"});
  // A failure may take seconds to shrink, and a hang ten to be sure of.
  return {.clauses = std::move(clauses), .timeout = 40s, .soaks = true};
}

Details exploring_all_work(std::vector<std::string> clauses = {}) {
  clauses.insert(clauses.begin(), {"GRAPH-1", "GRAPH-2", "HOSTFN-1", "MEMOP-1", "MEMOP-2", "ALLOC-2",
                                   "COPY-3", "COPY-4", "COPY-9", "BATCH-1", "GRAPH-11", "GMEM-1", "COND-1"});
  return exploring(std::move(clauses));
}

GUARANTEE(explore, all_calls,
          "Generated programs of every kind of work and link keep the order that CUDA promises.",
          (exploring_all_work())) {
  explore::run_campaign(explore::mixes::all_calls);
}

GUARANTEE(explore, contexts,
          "Generated programs keep their order across green contexts and a second context.",
          (exploring_all_work({"CTX-1", "CTX-2", "CTX-3", "GREEN-1"}))) {
  explore::run_campaign(explore::mixes::contexts);
}

GUARANTEE(explore, deep_queues, "Generated programs keep their order with full queues and dozens of streams.",
          (exploring_all_work())) {
  explore::run_campaign(explore::mixes::deep_queues);
}

GUARANTEE(explore, events,
          "Generated programs of kernels and events keep their order, at the highest rate of waits.",
          (exploring({}))) {
  explore::run_campaign(explore::mixes::events);
}

GUARANTEE(
    explore, graphs, "Generated programs keep their order in and around captured, built and updated graphs.",
    (exploring({"GRAPH-1", "GRAPH-2", "GRAPH-4", "BATCH-1", "GRAPH-11", "GMEM-1", "COND-1", "HOSTFN-1"}))) {
  explore::run_campaign(explore::mixes::graphs);
}

GUARANTEE(explore, semaphores,
          "Generated programs keep their order through timeline semaphores that Vulkan has exported.",
          (exploring_all_work({"EXTSEM-1", "EXTSEM-3"}))) {
  explore::run_campaign(explore::mixes::semaphores);
}

GUARANTEE(explore, threads,
          "Generated programs keep their order when several run at once, each from several threads.",
          (exploring_all_work())) {
  explore::run_campaign(explore::mixes::threads);
}

}  // namespace
}  // namespace headway
