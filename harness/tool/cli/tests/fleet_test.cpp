// Shards, devices, and recording what a machine does.

#include "harness/testing/bench.hpp"

namespace headway {
namespace {

using Fleet = Bench;

TEST_F(Fleet, ShardsMergeIntoOneRun) {
  set_catalog("early.* plain.*");
  const auto shard = [&](const std::string& index) {
    EXPECT_TRUE(ended(headway({"run", "early.*", "plain.*", "--shard", index + "/2", "--out",
                               to_text(folder / index)}),
                      0, {"INCOMPLETE: shard"}));
    return to_text(folder / index / "results.json");
  };
  const std::string first = shard("1");
  const std::string second = shard("2");
  const std::string out = to_text(folder / "out/results.json");
  EXPECT_TRUE(ended(call(HEADWAY_PATH, {"merge", second, "--out", out}), 1, {"shard 1 of 2 is missing"}));
  EXPECT_TRUE(ended(call(HEADWAY_PATH, {"merge", first, first, "--out", out}), 2, {"1/2 is given twice"}));
  EXPECT_TRUE(ended(call(HEADWAY_PATH, {"merge", first, second, "--out", first}), 2, {"would overwrite"}));
  EXPECT_TRUE(
      ended(call(HEADWAY_PATH, {"merge", first, second, "--out", out}), 0, {"3 expected", "Qualified."}));
}

TEST_F(Fleet, AShardResumesOnlyAsItself) {
  EXPECT_TRUE(ended(headway({"run", "plain.*", "--shard", "2/2"}), 0));
  EXPECT_TRUE(ended(headway({"run", "--resume", "--shard", "1/2"}), 2, {"another shard"}));
  EXPECT_TRUE(ended(headway({"run", "--resume", "early.*"}), 2, {"other scenarios"}));
  EXPECT_TRUE(ended(headway({"run", "--resume", "plain.*", "--shard", "2/2"}), 0));
  EXPECT_EQ(verdicts(), Words{"plain.passes pass expected"});
}

TEST_F(Fleet, ARecordedRunPassesStrictly) {
  set_entries("");
  EXPECT_TRUE(ended(headway({"run", "hazard.batches", "fails.by_expect"}), 1));
  const std::string run = to_text(folder / "out/results.json");
  EXPECT_TRUE(ended(headway({"record", run, "--dry-run"}), 1, {"\n+outcome = \"batch\"\n"}));
  EXPECT_FALSE(exists(folder / "platforms/runs"));
  EXPECT_TRUE(ended(headway({"record", run}), 1, {"not recorded: fails.by_expect"}));
  EXPECT_TRUE(ended(headway({"run", "hazard.batches", "--strict"}), 0));
  EXPECT_TRUE(ended(headway({"record", run}), 0, {"Nothing to change"}));
}

TEST_F(Fleet, ADeviceIsPickedFromTheVisibleOnes) {
  set_two_gpus({{"gpu", "Second"}, {"display", "x11"}});
  EXPECT_TRUE(ended(headway({"platform", "--device", "1"}), 0, {"Second"}));
  EXPECT_TRUE(ended(headway({"expect", "hazard.hangs", "--device", "1"}), 0, {"nothing is recorded"}));
  environment["CUDA_VISIBLE_DEVICES"] = "1, 0";
  environment["HEADWAY_DEVICE"] = "1";
  EXPECT_TRUE(ended(headway({"run", "fails.by_exiting"}), 1, {"--device 1"}));
  EXPECT_EQ(folder.read("gpu0/journal"),
            "--fingerprint\n--health\nfails.by_exiting\n--health\n--fingerprint\n");
}

TEST_F(Fleet, AFlagBeatsItsVariable) {
  set_two_gpus();
  environment["HEADWAY_DEVICE"] = "2";
  environment["HEADWAY_SHARD"] = "1/2";
  environment["HEADWAY_TIMEOUT"] = "8";
  EXPECT_TRUE(ended(headway({"run", "fails.by_expect", "--device", "0", "--shard", "1/1", "--timeout", "9"}),
                    1, {"--device 0 --shard 1/1 --timeout 9"}));
  EXPECT_TRUE(ended(headway({"list", "plain.*"}), 0, {"plain.lingers", "plain.passes"}));
}

TEST_F(Fleet, ADeviceThatDoesNotExistIsAnError) {
  set_two_gpus();
  EXPECT_TRUE(ended(headway({"run", "--device", "2"}), 2, {"no device 2: the fake GPU is absent"}));
  EXPECT_TRUE(ended(headway({"run", "--device", "3"}), 2, {"no device 3 in CUDA_VISIBLE_DEVICES"}));
  EXPECT_TRUE(ended(headway({"run", "--device", "GPU-ab"}), 2, {"no device GPU-ab in"}));
  EXPECT_TRUE(ended(headway({"run", "--device", "0,1"}), 2, {"'0,1' is not a device"}));
  EXPECT_FALSE(exists(folder / "out/results.json"));

  EXPECT_TRUE(ended(headway({"run", "early.*", "--device", "0"}), 0));
  const std::string kept = folder.read("out/results.json") + folder.read("out/report.html");
  EXPECT_TRUE(ended(headway({"run", "--device", "2"}), 2));
  EXPECT_EQ(folder.read("out/results.json") + folder.read("out/report.html"), kept);
}

}  // namespace
}  // namespace headway
