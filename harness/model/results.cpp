#include "harness/model/results.hpp"

#include <algorithm>

namespace headway {
namespace {

const std::string& scenario_name(const Result& result) { return result.scenario.name; }

bool has_failure(const Run& run) {
  return std::ranges::any_of(run.results, [&](const Result& result) { return fails(result, run.options); });
}

}  // namespace

bool Expectation::allows(Outcome outcome) const { return std::ranges::count(outcomes, outcome) != 0; }

std::string flags_of(const StressOptions& stress) {
  std::string flags;
  if (stress.soak != StressOptions{}.soak) flags += " --soak " + std::to_string(stress.soak.count());
  if (stress.seed != StressOptions{}.seed) flags += " --seed " + std::to_string(stress.seed);
  return flags;
}

int Result::attempts() const {
  int total = 0;
  for (const auto& [outcome, count] : counts) total += count;
  return total;
}

bool Result::tested() const {
  return std::ranges::any_of(counts, [](const auto& count) { return is_conclusive(count.first); });
}

const explore::Failure* Result::generated_failure() const {
  return seen.exploration && seen.exploration->failure ? &*seen.exploration->failure : nullptr;
}

explore::Exploration explored_in(const Run& run) {
  explore::Exploration all;
  for (const Result& result : run.results) {
    if (result.seen.exploration) all += *result.seen.exploration;
  }
  return all;
}

const Result* Run::find(std::string_view scenario) const {
  const auto found = std::ranges::lower_bound(results, scenario, std::less<>{}, scenario_name);
  return found != results.end() && found->scenario.name == scenario ? &*found : nullptr;
}

void Run::add(Result attempt) {
  const auto place = std::ranges::lower_bound(results, attempt.scenario.name, {}, scenario_name);
  if (place == results.end() || place->scenario.name != attempt.scenario.name) {
    results.insert(place, std::move(attempt));
    return;
  }
  auto counts = place->counts;
  for (const auto& [outcome, count] : attempt.counts) counts[outcome] += count;
  const bool gpu_lost = place->gpu_lost || attempt.gpu_lost;
  if (attempt.verdict > place->verdict || (attempt.verdict == place->verdict && attempt.gpu_lost)) {
    *place = std::move(attempt);
  }
  place->counts = std::move(counts);
  place->gpu_lost = gpu_lost;
}

bool fails(const Result& result, const RunOptions& options) {
  if (result.verdict >= Verdict::changed) return true;
  return options.strict &&
         (result.verdict == Verdict::unrecorded || result.counts.contains(Outcome::inconclusive));
}

bool nothing_ran(const Run& run) {
  return std::ranges::all_of(run.results, [](const Result& result) {
    return result.counts.size() == 1 && result.counts.contains(Outcome::skip);
  });
}

Decision decide(const Run& run) {
  if (run.platform.injected()) return Decision::injected;
  if (has_failure(run)) return Decision::not_qualified;
  const bool promise_untested = std::ranges::any_of(run.results, [](const Result& result) {
    return result.scenario.kind == Kind::guarantee && result.counts.contains(Outcome::inconclusive);
  });
  const bool anything_tested = std::ranges::any_of(run.results, &Result::tested);
  const bool whole = run.complete && run.shards.whole();
  return whole && anything_tested && !promise_untested ? Decision::qualified : Decision::incomplete;
}

ExitStatus exit_status(const Run& run) {
  if (!run.stopped_after.empty()) return ExitStatus::gpu_lost;
  if (!run.complete) return ExitStatus::interrupted;
  if (has_failure(run)) return ExitStatus::failed;
  if (run.options.require_gpu && std::ranges::none_of(run.results, &Result::tested))
    return ExitStatus::failed;
  if (nothing_ran(run)) return ExitStatus::nothing_ran;
  return ExitStatus::as_expected;
}

std::string describe(const std::vector<Outcome>& outcomes) {
  std::vector<std::string> names;
  names.reserve(outcomes.size());
  for (const Outcome outcome : outcomes) names.emplace_back(name_of(outcome));
  return join(names, " or ");
}

}  // namespace headway
