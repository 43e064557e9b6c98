#include "harness/tool/run/drift.hpp"

#include <fmt/format.h>

#include "harness/model/decision.hpp"
#include "harness/model/judge.hpp"

namespace headway {

std::string digest_of_expectations(const Platforms& platforms, const Catalog& catalog,
                                   const Fingerprint& machine) {
  std::string text;
  for (const Scenario& scenario : catalog.scenarios()) {
    if (const auto expected = platforms.expect(scenario, machine)) {
      text += fmt::format("{} {} {} {}\n", scenario.name, describe(expected->outcomes),
                          expected->caveat.empty(), expected->bug.empty());
    }
  }
  return digest_of(text);
}

void judge_again(Run& run, const Platforms& platforms) {
  for (Result& result : run.results) {
    const auto expected = platforms.expect(result.scenario, run.platform);
    for (const auto& [outcome, count] : result.counts) {
      const Verdict verdict = judge(result.scenario.kind, outcome, expected);
      if (verdict <= result.verdict) continue;
      if (outcome != result.seen.outcome)
        result.seen = {.outcome = outcome, .where = "in an attempt whose details were not kept"};
      result.verdict = verdict;
      result.expected = expected;
    }
  }
}

std::vector<std::string> driver_changes(const Fingerprint& now, const Fingerprint& before) {
  Fingerprint changed = before;
  for (const auto key : std::to_array<std::string_view>({"driver", "user_mode_driver", interposers_fact})) {
    if (now.get(key) != unknown_fact && before.get(key) != unknown_fact) changed.set(key, now.get(key));
  }
  return differences(changed, before);
}

void owe_again_what_passed(Run& run) {
  std::set<std::string> owed = run.plan();
  std::erase_if(run.results, [&](const Result& result) { return !fails(result, run.options); });
  for (const Result& result : run.results) owed.erase(result.scenario.name);
  run.not_run.assign(owed.begin(), owed.end());
}

}  // namespace headway
