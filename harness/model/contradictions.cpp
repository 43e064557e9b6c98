#include "harness/model/contradictions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/support/error.hpp"
#include "harness/model/judge.hpp"

namespace headway {
namespace {

template <class... Values>
[[noreturn]] void contradict(fmt::format_string<Values...> words, Values&&... values) {
  throw InputError("the file contradicts itself: " + fmt::format(words, std::forward<Values>(values)...));
}

void check_verdict(const Result& result) {
  const std::string& name = result.scenario.name;
  const auto earned = [&](Outcome outcome) { return judge(result.scenario.kind, outcome, result.expected); };
  const auto mismatch = [&](Outcome outcome) {
    contradict("'{}' has the verdict {}, but its outcome {} gives the verdict {}", name,
               name_of(result.verdict), name_of(outcome), name_of(earned(outcome)));
  };
  // A lost GPU, or a breakdown outside the scenario, is an error whatever a waiver says.
  const bool raised =
      result.verdict == Verdict::error && (result.gpu_lost || is_breakdown(result.seen.outcome));
  if (result.verdict != earned(result.seen.outcome) && !raised) mismatch(result.seen.outcome);
  for (const auto& [outcome, count] : result.counts) {
    if (earned(outcome) > result.verdict) mismatch(outcome);
  }
  if (result.gpu_lost && result.verdict < Verdict::error)
    contradict("'{}' lost the GPU, but has the verdict {}", name, name_of(result.verdict));
}

void check_observation(const Result& result) {
  const std::string& name = result.scenario.name;
  const Outcome outcome = result.seen.outcome;
  if (!result.counts.contains(outcome))
    contradict("'{}' has the outcome {}, which its 'counts' lack", name, name_of(outcome));
  if (outcome == Outcome::pass && result.seen.killed) contradict("'{}' passed, but was killed", name);
  if (outcome == Outcome::pass && result.generated_failure() != nullptr)
    contradict("'{}' passed, but holds a program that failed", name);
}

/// A skip or a breakdown may end a scenario's attempts early.
void check_attempts(const Result& result, int repeat) {
  const bool may_end_early = result.gpu_lost || std::ranges::any_of(result.counts, [](const auto& count) {
                               return count.first == Outcome::skip || is_breakdown(count.first);
                             });
  if (result.attempts() < repeat && !may_end_early)
    contradict("it is 'complete', but '{}' had {} of {} attempts", result.scenario.name, result.attempts(),
               repeat);
}

void check_progress(const Run& run) {
  if (!run.complete) return;
  if (!run.not_run.empty()) contradict("it is 'complete', but '{}' did not run", run.not_run.front());
  if (!run.stopped_after.empty()) contradict("it is 'complete', but stopped after '{}'", run.stopped_after);
  if (!run.obstacle.empty()) contradict("it is 'complete', but has an 'obstacle'");
  for (const Result& result : run.results) check_attempts(result, run.options.repeat);
}

void check_plan(const Run& run) {
  if (run.catalog.scenarios.empty()) return;
  for (const std::string& name : run.plan()) {
    if (!std::ranges::binary_search(run.catalog.scenarios, name)) contradict("its catalog lacks '{}'", name);
  }
}

}  // namespace

void check_consistent(const Run& run) {
  for (const Result& result : run.results) {
    check_verdict(result);
    check_observation(result);
  }
  check_progress(run);
  check_plan(run);
}

}  // namespace headway
