// `selfcheck` and `run --inject`, against injections that the fake worker plays out.

#include "harness/base/support/json.hpp"
#include "harness/testing/bench.hpp"

namespace headway {
namespace {

class Injecting : public Bench {
 protected:
  Injecting() {
    offer(R"(
      {"name": "slow", "kind": "legal", "variant": "injected", "scenarios": ["plain.passes"],
       "shows": {"hazard.batches": "batch"}},
      {"name": "unchanged", "kind": "legal", "scenarios": ["early.passes", "plain.passes"], "load": "cpus",
       "environment": {"FAKE_SETTING": "set"}},
      {"name": "lies", "kind": "defect", "variant": "injected", "clauses": ["FAKE-1"], "scenarios": ["early.*"]},
      {"name": "loose", "kind": "control", "variant": "unordered", "clauses": ["FAKE-1"],
       "scenarios": ["early.passes"]})");
    folder.write("lies.early.passes", "wrong");
    folder.write("loose.early.passes", "hang");
  }

  void offer(const std::string& injections) const {
    folder.write("injections.json", replace_all("[" + injections + "]", "\n", ""));
  }

  [[nodiscard]] Reply selfcheck(Words arguments, const std::string& out = "check") const {
    arguments.insert(arguments.begin(), {"selfcheck", "--out", to_text(folder / out)});
    return headway(std::move(arguments));
  }
};

TEST_F(Injecting, SelfcheckRunsEachInjectionOnItsOwnWorkerAndScenarios) {
  const Reply reply = selfcheck({"--json"});
  ASSERT_TRUE(ended(reply, 0, {"[4/4] loose: caught"}));
  EXPECT_EQ(folder.read("injected"),
            "slow hazard.batches fake-worker-injected off\n"
            "slow plain.passes fake-worker-injected off\n"
            "unchanged early.passes fake-worker on\n"
            "unchanged plain.passes fake-worker set\n"
            "lies early.passes fake-worker-injected on\n"
            "loose early.passes fake-worker-unordered on\n");
  EXPECT_EQ(folder.read("loads"), "driver\ncpus\n");
  EXPECT_TRUE(os::FileLock(folder / "cpus.lock").try_lock() &&
              os::FileLock(folder / "driver.lock").try_lock());

  const Json check = parse_json(reply.out);
  EXPECT_EQ(check, read_json_file(folder / "check/selfcheck.json"));
  EXPECT_EQ(check["defects"][0]["name"], "lies");
  EXPECT_EQ(check["defects"][0]["caught_by"], Json::array({"early.passes"}));
  EXPECT_EQ(check["legal"][0]["violations"], Json::array());
  EXPECT_EQ(check["legal"][0]["inconclusive"], Json::array());
  EXPECT_THAT(check["never_failed"].get<Words>(),
              testing::AllOf(testing::Contains("plain.passes"),
                             testing::Not(testing::Contains("early.passes"))));
}

TEST_F(Injecting, SelfcheckFailsForAMissedDefectOrABlamedDriver) {
  folder.write("lies.early.passes", "pass");
  folder.write("slow.plain.passes", "wrong");
  EXPECT_TRUE(ended(selfcheck({"lies"}), 1, {"Defects caught: 0 of 1", "MISSED", "early.passes: pass"}));
  EXPECT_TRUE(ended(selfcheck({"slow"}), 1, {"BLAMED", "plain.passes: wrong (the fake injection)"}));
}

TEST_F(Injecting, ALoadThatDoesNotRunProvesNothing) {
  folder.write("no-cpus", "");
  EXPECT_TRUE(ended(headway({"run", "plain.passes", "--inject", "unchanged"}), 0, {"gave no load"}));
  EXPECT_EQ(verdicts(), Words{"plain.passes inconclusive skipped"});
}

TEST_F(Injecting, PartsMergeIntoOneCheck) {
  EXPECT_TRUE(ended(selfcheck({"--shard", "1/2"}, "1"), 0, {"2 injections did not run"}));
  EXPECT_TRUE(ended(selfcheck({"--shard", "2/2"}, "2"), 0));
  const std::string first = to_text(folder / "1/selfcheck.json");
  const std::string second = to_text(folder / "2/selfcheck.json");
  EXPECT_TRUE(
      ended(selfcheck({"--merge", first}), 1,
            {"This is a part", "This part passed", "incomplete, since no part holds unchanged, loose"}));
  EXPECT_TRUE(ended(selfcheck({"--merge", first, first}), 2, {first, "both hold 'slow'"}));
  EXPECT_TRUE(ended(selfcheck({"--merge", first, second}, "1"), 2, {"would overwrite"}));
  EXPECT_TRUE(
      ended(selfcheck({"--merge", to_text(folder / "1/slow/results.json")}), 2, {"'defects' is missing"}));
  EXPECT_TRUE(ended(selfcheck({"--merge", second, first}), 0, {"nothing has made fail", "Passed"}));
}

TEST_F(Injecting, FullGivesALegalDriverTheWholeCatalogAndStopsWithTheGpu) {
  EXPECT_TRUE(ended(selfcheck({"--full", "l*"}), 0));
  EXPECT_EQ(journal(), "--fingerprint --health early.passes early.passes");
  EXPECT_TRUE(ended(selfcheck({"--full"}), 3, {"stopped answering after fatal.breaks_gpu under slow"}));
  EXPECT_FALSE(exists(folder / "check/unchanged"));
}

TEST_F(Injecting, EachRunGetsTheSeed) {
  ASSERT_TRUE(ended(selfcheck({"slow", "--seed", "7"}), 0));
  EXPECT_EQ(read_json_file(folder / "check/slow/results.json")["options"]["seed"], 7);
}

TEST_F(Injecting, SelfcheckSaysWhyItCannotRun) {
  EXPECT_TRUE(ended(selfcheck({"lyes"}), 2, {"did you mean 'lies'"}));
  folder.write("ailment", "unsupported");
  EXPECT_TRUE(ended(selfcheck({}), 2, {"nothing was checked: the GPU is unsupported"}));
  set_machine(GpuState::absent);
  EXPECT_TRUE(ended(selfcheck({"--list"}), 0, {"loose", "control"}));
  EXPECT_TRUE(ended(selfcheck({}), 77, {"the fake GPU is absent"}));
  EXPECT_TRUE(ended(selfcheck({"--require-gpu"}), 1));
  offer(R"({"name": "stray", "kind": "defect", "clauses": ["FAKE-2"], "scenarios": ["early.passes"]})");
  EXPECT_TRUE(ended(selfcheck({"--list"}), 2, {"stray: early.passes is no guarantee for a clause"}));
}

TEST_F(Injecting, AnInjectedRunIsMarkedAndIsNoEvidence) {
  set_measured("hazard.batches", "batch");
  folder.write("slow.hazard.batches", "hang");
  EXPECT_TRUE(
      ended(headway({"run", "hazard.batches", "--inject", "slow"}), 0, {"INJECTED", "--inject slow"}));
  EXPECT_EQ(verdicts(), Words{"hazard.batches hang unrecorded"});
  EXPECT_EQ(read_json_file(folder / "out/results.json")["injected"], "slow");
  EXPECT_THAT(folder.read("out/report.html"), testing::HasSubstr("<h1>Injected</h1>"));
  EXPECT_THAT(folder.read("out/junit.xml"), testing::HasSubstr(R"(name="injected" value="slow")"));

  EXPECT_TRUE(ended(headway({"record", to_text(folder / "out/results.json")}), 2, {"--inject slow"}));
  EXPECT_TRUE(ended(headway({"run", "--resume"}), 2, {"injected is unset, not slow"}));
  folder.write("platforms/runs/results.json", folder.read("out/results.json"));
  EXPECT_TRUE(ended(headway({"lint"}), 2, {"that run was injected"}));
}

TEST_F(Injecting, ADefectRunsUnderItsOwnScenariosAlone) {
  EXPECT_TRUE(ended(headway({"run", "early.*", "plain.passes", "--inject", "lies"}), 1, {"safe only under"}));
  EXPECT_EQ(verdicts(), (Words{"early.passes wrong violation", "plain.passes skip skipped"}));
  EXPECT_TRUE(ended(headway({"run", "--inject", "l*"}), 2, {"one name"}));
}

}  // namespace
}  // namespace headway
