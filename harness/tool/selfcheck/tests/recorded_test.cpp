// The shipped self-check bears out what the manual says of it.

#include <gmock/gmock.h>

#include "harness/testing/source_tree.hpp"
#include "harness/tool/selfcheck/selfcheck.hpp"

namespace headway {
namespace {

Selfcheck shipped_check() { return load_selfcheck(in_source_tree("platforms/selfcheck.json")); }

/// Without the races that come and go on an idle machine too.
std::map<std::string, std::string_view> steady_outcomes(const Selfcheck& check, std::string_view injection) {
  std::map<std::string, std::string_view> outcomes;
  for (const Trial& trial : check.trials) {
    if (trial.injection.name != injection) continue;
    for (const auto& [name, sighting] : trial.seen) outcomes[name] = name_of(sighting.outcome);
  }
  outcomes.erase("barrier.loop_flag_race_rate");
  return outcomes;
}

TEST(ShippedSelfcheck, IsWholeAndHolds) {
  const Selfcheck check = shipped_check();
  EXPECT_TRUE(check.full);
  EXPECT_EQ(check.not_run, Names{});
  for (const Trial& trial : check.trials)
    EXPECT_EQ(check.assess(trial).proof, Proof::holds) << trial.injection.name;
  EXPECT_LT(10 * check.never_failed().size(), check.guarantees.size());
}

TEST(ShippedSelfcheck, CatchesEveryConditionalDefectAndBlamesNoLegalDriverForAGeneratedProgram) {
  // The two are of different builds, which a merge refuses.
  const Selfcheck rest = load_selfcheck(in_source_tree("platforms/selfcheck-default.json"));
  const Selfcheck conditional = load_selfcheck(in_source_tree("platforms/selfcheck-conditional.json"));
  Names ran;
  for (const Selfcheck* part : {&rest, &conditional}) {
    for (const Trial& trial : part->trials) {
      EXPECT_EQ(part->assess(trial).proof, Proof::holds) << trial.injection.name;
      ran.push_back(trial.injection.name);
    }
  }
  EXPECT_THAT(rest.not_run, testing::IsSubsetOf(ran));
  EXPECT_THAT(conditional.not_run, testing::IsSubsetOf(ran));
  EXPECT_GE(std::ranges::count_if(conditional.trials,
                                  [](const Trial& trial) { return trial.injection.conditional; }),
            100);
}

TEST(ShippedSelfcheck, ALoadChangesNoOutcome) {
  const Selfcheck check = shipped_check();
  const auto idle = steady_outcomes(check, baseline_injection);
  EXPECT_GT(idle.size(), check.guarantees.size());
  for (const char* load : {"busy_cpus", "busy_gpu"})
    EXPECT_THAT(steady_outcomes(check, load), testing::ContainerEq(idle)) << load;
}

}  // namespace
}  // namespace headway
