// Runs that are interrupted, killed, short of disk or not alone.

#include "harness/testing/faults/faults.hpp"
#include "harness/tool/cli/tests/linux/background_run.hpp"

namespace headway {
namespace {

class Durability : public Bench {
 protected:
  [[nodiscard]] bool reaches(const std::string& ending) const {
    return eventually([&] { return journal().ends_with(ending); });
  }

  void cut_short_with(int signal, int status) const {
    BackgroundRun run(environment, {"early.passes", "pause.until_cured", "plain.passes"});
    ASSERT_TRUE(reaches("pause.until_cured"));
    ASSERT_THAT(survivors(folder.path()), testing::UnorderedElementsAre("driver", "worker"));
    EXPECT_EQ(run.end_with(signal), status);
    EXPECT_TRUE(eventually([&] { return survivors(folder.path()).empty(); }));
    EXPECT_FALSE(results().complete);
    EXPECT_EQ(verdicts(), Words{"early.passes pass expected"});
    EXPECT_EQ(results().not_run, (Words{"pause.until_cured", "plain.passes"}));
    folder.write("cured", "");
    folder.write("journal", "");
  }
};

TEST_F(Durability, AfterCtrlCResumeRunsWhatWasLeft) {
  cut_short_with(SIGINT, 130);
  EXPECT_TRUE(ended(headway({"run", "--resume"}), 0, {"3 expected", "Selection passed."}));
  EXPECT_EQ(journal(), "--fingerprint --health pause.until_cured plain.passes --fingerprint");
}

TEST_F(Durability, AfterAKillResumeLeavesOutWhatWasRunning) {
  cut_short_with(SIGKILL, -SIGKILL);
  EXPECT_TRUE(ended(headway({"run", "--resume"}), 1, {"pause.until_cured was running when the run died"}));
  EXPECT_EQ(journal(), "--fingerprint --health plain.passes --fingerprint");
  EXPECT_EQ(verdicts(), (Words{"early.passes pass expected", "pause.until_cured crash error",
                               "plain.passes pass expected"}));
}

TEST_F(Durability, ADriverThatIsReplacedMidwayIsNotQualifiedUnderEitherName) {
  set_catalog("early.* pause.*");
  BackgroundRun run(environment, {});
  ASSERT_TRUE(reaches("pause.until_cured"));
  set_machine(GpuState::ready, {{"driver", "595.45.04"}});
  folder.write("cured", "");
  EXPECT_EQ(run.wait(), 2);
  EXPECT_EQ(results().obstacle, "the driver changed during the run: driver is 595.45.04, not 580.178.04");
  EXPECT_EQ(results().not_run, (Words{"early.passes", "pause.until_cured"}));
  EXPECT_TRUE(ended(headway({"run", "--resume"}), 0, {"driver 595.45.04", "\nQualified.\n"}));
}

TEST_F(Durability, AfterAKillANewRunStartsClean) {
  cut_short_with(SIGKILL, -SIGKILL);
  EXPECT_TRUE(ended(headway({"run", "pause.*"}), 0));
  EXPECT_EQ(verdicts(), Words{"pause.until_cured pass expected"});
}

TEST_F(Durability, CtrlCInAHungHealthCheckKeepsTheResult) {
  BackgroundRun run(environment, {"fatal.wedges_gpu", "plain.passes"});
  ASSERT_TRUE(reaches("fatal.wedges_gpu --health"));
  EXPECT_EQ(run.end_with(SIGINT), 130);
  EXPECT_EQ(verdicts(), Words{"fatal.wedges_gpu crash error"});
  EXPECT_EQ(results().not_run, Words{"plain.passes"});
}

TEST_F(Durability, AFailedWriteLeavesEarlierResultsIntact) {
  // 16 KiB or twice that, by the shell: room for all but the flood.
  EXPECT_TRUE(ended(call("sh", {"-c", R"(ulimit -f 32 && exec "$@")", "sh", HEADWAY_PATH, "run", "--suite",
                                FAKE_SUITE_PATH, "early.passes", "noisy.floods", "plain.passes"}),
                    2, {"results.json: cannot write", "INCOMPLETE"}));
  EXPECT_FALSE(results().complete);
  EXPECT_EQ(verdicts(), Words{"early.passes pass expected"});
  EXPECT_TRUE(ended(headway({"run", "--resume"}), 0, {"3 expected"}));
}

TEST_F(Durability, LostOutputIsNoSuccess) {
  EXPECT_TRUE(ended(call("sh", {"-c", R"(exec "$@" >/dev/full)", "sh", HEADWAY_PATH, "list", "--json",
                                "--suite", FAKE_SUITE_PATH}),
                    2, {"cannot write to standard output"}));
}

TEST_F(Durability, TwoRunsOnOneGpuTakeTurns) {
  BackgroundRun first(environment, {"pause.*", "plain.lingers"});
  ASSERT_TRUE(reaches("pause.until_cured"));
  BackgroundRun second(environment, {"plain.passes", "--out", to_text(folder / "second")});
  ASSERT_TRUE(reaches("pause.until_cured --fingerprint"));
  folder.write("cured", "");
  EXPECT_EQ(first.wait(), 0);
  EXPECT_EQ(second.wait(), 0);
  EXPECT_THAT(journal(),
              testing::EndsWith(
                  "--fingerprint plain.lingers --fingerprint --health plain.passes --fingerprint"));
}

TEST_F(Durability, ASecondRunOnOneFolderIsRefused) {
  BackgroundRun first(environment, {"pause.*"});
  ASSERT_TRUE(reaches("pause.until_cured"));
  EXPECT_TRUE(ended(headway({"run", "plain.passes"}), 2, {"another run is writing to this folder"}));
  folder.write("cured", "");
  EXPECT_EQ(first.wait(), 0);
  EXPECT_EQ(verdicts(), Words{"pause.until_cured pass expected"});
}

TEST_F(Durability, CtrlCWhileWaitingForTheGpuLeavesTheNewRunToResume) {
  set_catalog("early.* plain.passes");
  EXPECT_TRUE(ended(headway({"run"}), 0, {"Qualified."}));
  {
    const os::FileLock held(gpu.lock_path());
    ASSERT_TRUE(held.try_lock());
    BackgroundRun run(environment, {});
    ASSERT_TRUE(reaches("plain.passes --fingerprint --fingerprint"));
    EXPECT_EQ(run.end_with(SIGINT), 130);
  }
  EXPECT_EQ(results().not_run, (Words{"early.passes", "plain.passes"}));
  EXPECT_FALSE(exists(folder / "out/report.html"));
  folder.write("does.plain.passes", "wrong");
  EXPECT_TRUE(ended(headway({"run", "--resume"}), 1, {"NOT QUALIFIED."}));
}

TEST_F(Durability, AKillInAHungProbeLeavesTheNewRunToResume) {
  EXPECT_TRUE(ended(headway({"run", "early.*"}), 0));
  folder.write("ailment", "hangs");
  BackgroundRun run(environment, {"plain.passes"});
  ASSERT_TRUE(reaches("early.passes --fingerprint --fingerprint"));
  run.end_with(SIGKILL);
  EXPECT_EQ(decide(results()), Decision::incomplete);
  folder.write("ailment", "");
  EXPECT_TRUE(ended(headway({"run", "--resume"}), 0, {"NVIDIA H200"}));
  EXPECT_EQ(verdicts(), Words{"plain.passes pass expected"});
}

}  // namespace
}  // namespace headway
