// When a run may be called qualified, and whom it blames.

#include "harness/base/support/json.hpp"
#include "harness/testing/bench.hpp"

namespace headway {
namespace {

class Qualifying : public Bench {
 protected:
  /// Each text for people that can be made of the last run, in lower case.
  [[nodiscard]] std::string all_texts(const Reply& run) const {
    const std::string file = to_text(folder / "out/results.json");
    EXPECT_TRUE(ended(headway({"report", file, file, "--out", to_text(folder / "twice.md")}), 0));
    return lowercase(run.out + folder.read("out/report.html") + folder.read("twice.md") +
                     call(HEADWAY_PATH, {"compare", file, file}).out);
  }

  [[nodiscard]] std::string stored(const char* key) const {
    return read_json_file(folder / "out/results.json").at(key).get<std::string>();
  }

  [[nodiscard]] bool junit_has_error() const {
    return folder.read("out/junit.xml").find("<error ") != std::string::npos;
  }
};

TEST_F(Qualifying, TakesTheWholeCatalog) {
  set_catalog("hazard.batches idle.skips plain.passes");
  const Reply selection = headway({"run", "hazard.batches"});
  EXPECT_TRUE(ended(selection, 0, {"ran 1 of the catalog's 3 scenarios, so it is no qualification"}));
  EXPECT_EQ(stored("decision") + " " + stored("scope"), "qualified selection");
  EXPECT_THAT(all_texts(selection), testing::Not(testing::HasSubstr("qualified")));
  EXPECT_THAT(folder.read("out/report.html"), testing::HasSubstr("<b>2</b><span>not tested"));

  EXPECT_TRUE(ended(headway({"run", "--resume", "*"}), 0, {"\nQualified.\n"}));
  EXPECT_EQ(stored("decision") + " " + stored("scope"), "qualified whole");
}

TEST_F(Qualifying, TakesAGuaranteeThatWasTested) {
  set_catalog("hazard.batches idle.skips plain.passes");
  folder.write("does.plain.passes", "skip");
  EXPECT_TRUE(ended(headway({"run"}), 0, {"INCOMPLETE. Every guarantee was skipped."}));
  EXPECT_EQ(stored("decision"), "incomplete");
  EXPECT_TRUE(ended(headway({"run", "--require-gpu"}), 1));
}

TEST_F(Qualifying, CiSeesAnInconclusiveGuaranteeWhereAGpuIsRequired) {
  set_catalog("early.passes idle.inconclusive plain.passes");
  EXPECT_TRUE(ended(headway({"run"}), 0, {"INCOMPLETE. 1 guarantee lacked the set-up"}));
  EXPECT_FALSE(junit_has_error());
  EXPECT_TRUE(ended(headway({"run", "--require-gpu"}), 1));
  EXPECT_TRUE(junit_has_error());
  EXPECT_TRUE(ended(headway({"run", "--require-gpu", "idle.*", "plain.*"}), 0));
  EXPECT_TRUE(junit_has_error());
}

TEST_F(Qualifying, AFinishedRunIsNotToldAgainWithoutItsGpu) {
  EXPECT_TRUE(ended(headway({"run", "early.*"}), 0));
  for (const GpuState state : {GpuState::absent, GpuState::broken}) {
    set_machine(state, {{"driver", "600.1"}});
    EXPECT_TRUE(ended(headway({"run", "--resume", "--require-gpu"}), 3, {"cannot resume"}));
    EXPECT_TRUE(ended(headway({"run", "--resume"}), 3, {"cannot resume"}));
  }
  set_machine(GpuState::absent);
  EXPECT_TRUE(ended(headway({"run", "early.*"}), 77));
  EXPECT_TRUE(ended(headway({"run", "--resume"}), 77));
}

TEST_F(Qualifying, ResumeRunsWhatLongAndDisruptiveAdd) {
  set_machine(GpuState::ready, {{"watchdog", "true"}});
  EXPECT_TRUE(ended(headway({"run", "idle.skips", "plain.passes", "risky.*", "slow.*"}), 0));
  folder.write("journal", "");
  EXPECT_TRUE(ended(headway({"run", "--resume", "--long", "--disruptive"}), 1));
  EXPECT_EQ(journal(), "--fingerprint --health risky.trips_watchdog --health slow.passes --fingerprint");
  EXPECT_EQ(results().results.back().counts, (std::map<Outcome, int>{{Outcome::pass, 1}}));
  EXPECT_TRUE(ended(headway({"run", "--resume"}), 1));
  EXPECT_TRUE(results().options.disruptive);
}

TEST_F(Qualifying, ResumeNeedsDisruptiveAgain) {
  set_machine(GpuState::ready, {{"watchdog", "true"}});
  EXPECT_TRUE(ended(headway({"run", "early.*", "--disruptive"}), 0));
  EXPECT_TRUE(ended(headway({"run", "--resume", "risky.*"}), 0, {"--disruptive runs it"}));
}

TEST_F(Qualifying, AnEarlierRunDoesNotOutliveAWaitForTheGpu) {
  EXPECT_TRUE(ended(headway({"run", "early.*"}), 0));
  const os::FileLock held(gpu.lock_path());
  ASSERT_TRUE(held.try_lock());
  EXPECT_TRUE(
      ended(headway({"run", "early.*", "--gpu-wait", "0.01"}), 2, {"INCOMPLETE: another Headway run"}));
  EXPECT_EQ(results().not_run, Words{"early.passes"});
  EXPECT_TRUE(junit_has_error());
}

TEST_F(Qualifying, AFolderWithoutPlatformFilesIsRefusedExceptByRecord) {
  EXPECT_TRUE(ended(headway({"run", "hazard.batches"}), 0));
  const std::string empty = to_text(folder.write("empty/x.toml.txt", "title = 'T'").parent_path());
  for (const char* command : {"run", "lint"})
    EXPECT_TRUE(
        ended(headway({command, "--platforms", empty}), 2, {empty + ": this folder holds no platform"}));

  const auto in_full = [](const char* path) { return to_text(absolute(to_path(path))); };  // with its drive
  const Json own = {{"probe", in_full(FAKE_PROBE_PATH)},
                    {"workers", {in_full(FAKE_WORKER_PATH)}},
                    {"platforms", "empty"}};
  const std::string suite = to_text(folder.write("own.json", to_json_line(own)));
  EXPECT_TRUE(ended(call(HEADWAY_PATH, {"run", "hazard.batches", "--suite", suite}), 0));
  EXPECT_TRUE(ended(headway({"record", to_text(folder / "out/results.json"), "--platforms", empty}), 0));
}

TEST_F(Qualifying, RunsInWhichNothingRanAreNotCompared) {
  set_machine(GpuState::absent);
  EXPECT_TRUE(ended(headway({"run"}), 77));
  const std::string file = to_text(folder / "out/results.json");
  EXPECT_TRUE(ended(call(HEADWAY_PATH, {"compare", file, file}), 77, {"Nothing was compared"}));
}

TEST_F(Qualifying, ChangedSourcesAreNoticedByEveryReader) {
  set_measured("hazard.batches", "batch");
  const auto shard = [&](const std::string& index) {
    EXPECT_TRUE(
        ended(headway({"run", "plain.*", "--shard", index + "/2", "--out", to_text(folder / index)}), 0));
    return to_text(folder / index / "results.json");
  };
  const std::string first = shard("1");
  EXPECT_THAT(headway({"lint"}).out, testing::Not(testing::HasSubstr("differ")));

  folder.write("sources", "edited");
  const std::string second = shard("2");
  const Words differ = {"the scenarios or their kernels differ"};
  EXPECT_TRUE(
      ended(call(HEADWAY_PATH, {"merge", first, second, "--out", to_text(folder / "m.json")}), 2, differ));
  EXPECT_TRUE(ended(call(HEADWAY_PATH, {"compare", first, second}), 1, differ));
  EXPECT_TRUE(ended(headway({"run", "--resume", "--out", to_text(folder / "1")}), 2, differ));
  EXPECT_TRUE(ended(headway({"lint"}), 0, differ));
}

TEST_F(Qualifying, VerdictsOfOutdatedPlatformFilesDoNotCarryOver) {
  set_catalog("hazard.batches plain.passes");
  const auto shard = [&](const std::string& index, const Words& more = {}) {
    Words arguments = {"run", "--shard", index + "/2", "--out", to_text(folder / index)};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return headway(arguments);
  };
  EXPECT_TRUE(ended(shard("1"), 0, {"batch (unrecorded)"}));
  folder.write("cured", "");
  set_measured("hazard.batches", "pass");
  EXPECT_TRUE(ended(shard("2"), 0));
  const Words merge = {"merge", to_text(folder / "1/results.json"), to_text(folder / "2/results.json"),
                       "--out", to_text(folder / "out/results.json")};
  EXPECT_TRUE(ended(call(HEADWAY_PATH, merge), 2, {"the platform files changed between them"}));
  EXPECT_TRUE(ended(shard("1", {"--resume"}), 1, {"batch: FAILED (changed)"}));
  EXPECT_TRUE(ended(headway({"run"}), 0));
  EXPECT_TRUE(ended(call(HEADWAY_PATH, merge), 1, {"NOT QUALIFIED", "report.html is of an earlier run"}));
}

TEST_F(Qualifying, HeadingsNameTheLibrariesThatWereTested) {
  EXPECT_TRUE(ended(headway({"run", "early.*", "--out", to_text(folder / "bare")}), 0));
  set_machine(GpuState::ready, {{"user_mode_driver", "595.45.04"}, {"interposers", "libvgpu.so"}});
  const std::string heading = "driver 580.178.04 with libcuda 595.45.04 behind libvgpu.so";
  EXPECT_TRUE(ended(headway({"run", "early.*"}), 0, {heading}));
  for (const char* report : {"out/report.html", "out/junit.xml"})
    EXPECT_THAT(folder.read(report), testing::HasSubstr(heading));
  EXPECT_TRUE(ended(call(HEADWAY_PATH, {"compare", to_text(folder / "bare/results.json"),
                                        to_text(folder / "out/results.json")}),
                    0, {"user_mode_driver: unknown -> 595.45.04", "interposers: unset -> libvgpu.so"}));
  EXPECT_TRUE(
      ended(headway({"run", "--resume", "--out", to_text(folder / "bare")}), 2, {"another platform"}));
}

TEST_F(Qualifying, AWaiverForTheKernelDriverDoesNotCoverANewerLibcuda) {
  const auto waive = [&](const std::string& when) {
    set_entries(
        "[[expect]]\nscenario = 'fails.by_expect'\noutcome = 'wrong'\nevidence = 'predicted'\n"
        "bug = 'https://example.org/1'\nwhen." +
        when);
    return headway({"run", "fails.by_expect"});
  };
  set_machine(GpuState::ready, {{"user_mode_driver", "595.45.04"}});
  EXPECT_TRUE(ended(waive("driver = '580'"), 1, {"violation"}));
  EXPECT_TRUE(ended(waive("user_mode_driver = '595'"), 0, {"waived"}));
  set_machine(GpuState::ready, {{"interposers", "libB.so liba.so"}});
  EXPECT_TRUE(ended(waive("driver = '580'\nwhen.interposers = 'liba.so  libb.so'"), 0, {"waived"}));
}

TEST_F(Qualifying, ABusyGpuOrAWrongToolkitIsNotTheDriversFault) {
  for (const std::string state : {"busy", "unsupported"}) {
    folder.write("ailment", state);
    const Reply reply = headway({"run", "early.*"});
    EXPECT_TRUE(ended(reply, 2, {"INCOMPLETE: the GPU is " + state + "."}));
    EXPECT_THAT(all_texts(reply), testing::Not(testing::HasSubstr("driver cannot")));
    EXPECT_EQ(stored("decision"), "incomplete");
  }
  folder.write("ailment", "");
  set_machine(GpuState::ready, {{"cuda_runtime", "12.9"}});
  EXPECT_TRUE(ended(headway({"run", "--resume"}), 0, {"1 expected"}));
}

TEST_F(Qualifying, AGpuThatIsTakenMidwayIsNotLost) {
  EXPECT_TRUE(ended(headway({"run", "early.*", "taken.*"}), 2, {"INCOMPLETE: the GPU is busy."}));
  EXPECT_EQ(verdicts(), Words{"early.passes pass expected"});
  EXPECT_EQ(results().not_run, Words{"taken.at_startup"});
}

TEST_F(Qualifying, ARunOfTheFirstReleaseStillResumesWithoutWhatKilledIt) {
  EXPECT_TRUE(ended(headway({"run", "early.*"}), 0));
  Json old = read_json_file(folder / "out/results.json");
  for (const char* key : {"catalog", "scope", "obstacle"}) old.erase(key);
  old.update(
      {{"complete", false}, {"decision", "incomplete"}, {"not_run", {"plain.lingers", "plain.passes"}}});
  folder.write("out/results.json", to_json_line(old));
  folder.write("out/.running", R"({"scenario": "plain.lingers", "attempt": 1})");
  EXPECT_TRUE(ended(headway({"run", "--resume"}), 1, {"do not name the catalog"}));
  EXPECT_EQ(verdicts(),
            (Words{"early.passes pass expected", "plain.lingers crash error", "plain.passes pass expected"}));
}

TEST_F(Qualifying, AMeasuredGlobOnlyPredictsWhatItsRunDidNotTest) {
  set_measured("hazard.batches", "batch");
  folder.write("platforms/own.toml",
               replace_all(folder.read("platforms/own.toml"), "'hazard.batches'", "'*'"));
  EXPECT_TRUE(
      ended(headway({"list", "--recorded"}), 0, {"hazard.batches  batch\n", "hazard.hangs    batch (p)"}));
  EXPECT_TRUE(ended(headway({"expect", "hazard.hangs"}), 0, {"batch (predicted, own.toml:3)"}));
  EXPECT_TRUE(ended(headway({"run", "hazard.*"}), 0));
  const std::string file = to_text(folder / "out/results.json");
  EXPECT_TRUE(ended(headway({"report", file, "--out", to_text(folder / "r.md")}), 0));
  EXPECT_THAT(folder.read("r.md"),
              testing::HasSubstr(
                  "| batch | batch |\n| hazard.hangs | hang (unrecorded) | *batch (predicted)* |"));
}

}  // namespace
}  // namespace headway
