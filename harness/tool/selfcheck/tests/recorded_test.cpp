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

TEST(ShippedSelfcheck, TheDefaultOneFallsShortOnlyThroughTheFaultsOfTheRealDriver) {
  const Selfcheck check = load_selfcheck(in_source_tree("platforms/selfcheck-default.json"));
  EXPECT_EQ(check.not_run, Names{});
  std::map<std::string, Assessment> unproven;
  for (const Trial& trial : check.trials) {
    if (const Assessment found = check.assess(trial); found.proof != Proof::holds)
      unproven[trial.injection.name] = found;
  }
  using testing::Key;
  ASSERT_THAT(unproven, testing::ElementsAre(Key("batch_reads_late"), Key("unchanged")));
  EXPECT_EQ(unproven["batch_reads_late"].proof, Proof::untested);
  EXPECT_EQ(unproven["unchanged"].violations,
            (Names{"batch_copy.during_call_frees_sources", "green_context.device_sync_covers_its_graph"}));
  EXPECT_EQ(unproven["unchanged"].errors, Names{"second_context.waits_for_interprocess_event"});
  EXPECT_GE(std::ranges::count_if(check.trials,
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
