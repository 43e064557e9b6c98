#include "harness/model/decision.hpp"

#include <algorithm>

#include "harness/model/shards.hpp"

namespace headway {
namespace {

bool has_failure(const Run& run) {
  return std::ranges::any_of(run.results, [&](const Result& result) { return fails(result, run.options); });
}

bool is_guarantee(const Result& result) { return result.scenario.kind == Kind::guarantee; }

}  // namespace

Scope scope_of(const Run& run) {
  const std::vector<std::string>& catalog = run.catalog.scenarios;
  if (catalog.empty() || (run.shards.count > 1 && run.shards.selection != digest_of_names(catalog)))
    return Scope::selection;
  const std::set<std::string> plan = run.plan();
  for (std::size_t at = 0; at < catalog.size(); ++at) {
    const int shard = static_cast<int>(at % run.shards.count) + 1;
    if (run.shards.held.contains(shard) && !plan.contains(catalog[at])) return Scope::selection;
  }
  return Scope::whole;
}

Decision decide(const Run& run) {
  if (run.platform.injected()) return Decision::injected;
  if (has_failure(run)) return Decision::not_qualified;
  const bool finished = run.complete && run.not_run.empty() && run.shards.whole();
  return finished && !tested_too_little(run) ? Decision::qualified : Decision::incomplete;
}

bool qualifies(const Run& run) { return decide(run) == Decision::qualified && scope_of(run) == Scope::whole; }

ExitStatus exit_status(const Run& run) {
  if (!run.stopped_after.empty()) return ExitStatus::gpu_lost;
  if (!run.complete) return run.obstacle.empty() ? ExitStatus::interrupted : ExitStatus::bad_input;
  if (has_failure(run)) return ExitStatus::failed;
  if (run.options.require_gpu) {
    if (std::ranges::none_of(run.results, &Result::tested)) return ExitStatus::failed;
    if (scope_of(run) == Scope::whole && tested_too_little(run)) return ExitStatus::failed;
  }
  return nothing_ran(run) ? ExitStatus::nothing_ran : ExitStatus::as_expected;
}

bool fails(const Result& result, const RunOptions& options) {
  if (result.verdict >= Verdict::changed) return true;
  return options.strict &&
         (result.verdict == Verdict::unrecorded || result.counts.contains(Outcome::inconclusive));
}

bool nothing_ran(const Run& run) { return std::ranges::all_of(run.results, &Result::only_skipped); }

bool skipped_every_guarantee(const Run& run) {
  const auto tested_guarantee = [](const Result& result) { return is_guarantee(result) && result.tested(); };
  return std::ranges::any_of(run.results, is_guarantee) &&
         std::ranges::none_of(run.results, tested_guarantee) && run.shards.whole() &&
         scope_of(run) == Scope::whole;
}

bool tested_too_little(const Run& run) {
  const auto blind_guarantee = [](const Result& result) {
    return is_guarantee(result) && result.counts.contains(Outcome::inconclusive);
  };
  return std::ranges::none_of(run.results, &Result::tested) ||
         std::ranges::any_of(run.results, blind_guarantee) || skipped_every_guarantee(run);
}

}  // namespace headway
