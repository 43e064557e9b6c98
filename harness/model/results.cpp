#include "harness/model/results.hpp"

#include <algorithm>

namespace headway {
namespace {

const std::string& scenario_name(const Result& result) { return result.scenario.name; }

}  // namespace

bool Expectation::allows(Outcome outcome) const { return std::ranges::count(outcomes, outcome) != 0; }

std::string flags_of(const StressOptions& stress) {
  std::string flags;
  if (stress.soak != StressOptions{}.soak) flags += " --soak " + std::to_string(stress.soak.count());
  if (stress.seed != StressOptions{}.seed) flags += " --seed " + std::to_string(stress.seed);
  return flags;
}

std::string digest_mismatch(const std::string& here, const std::string& there) {
  if (here.empty() || there.empty())
    return "the scenarios or their kernels may differ: one side is too old to carry a digest of them";
  return "the scenarios or their kernels differ: their digest is " + here + ", not " + there;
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

std::set<std::string> Run::plan() const {
  std::set<std::string> names(not_run.begin(), not_run.end());
  for (const Result& result : results) names.insert(result.scenario.name);
  return names;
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

std::string describe(const std::vector<Outcome>& outcomes) {
  std::vector<std::string> names;
  names.reserve(outcomes.size());
  for (const Outcome outcome : outcomes) names.emplace_back(name_of(outcome));
  return join(names, " or ");
}

}  // namespace headway
