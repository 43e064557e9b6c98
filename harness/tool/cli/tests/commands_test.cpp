// Each command's usage, JSON and exit status.

#include "harness/base/support/json.hpp"
#include "harness/testing/bench.hpp"

namespace headway {
namespace {

using Commands = Bench;

/// These members of an object, as JSON, joined by spaces.
std::string members(const Json& object, const Words& keys) {
  Words values;
  for (const std::string& key : keys) values.push_back(object.at(key).dump());
  return join(values, " ");
}

TEST_F(Commands, BadUsageHasStatus2AndTouchesNoGpu) {
  EXPECT_TRUE(ended(call(HEADWAY_PATH, {"--help"}), 0, {"Exit status"}));
  EXPECT_TRUE(ended(call(HEADWAY_PATH, {"--version"}), 0, {"headway "}));
  EXPECT_TRUE(ended(call(HEADWAY_PATH, {}), 2, {"Usage"}));
  EXPECT_TRUE(ended(call(HEADWAY_PATH, {"list", "--suite", "none.json"}), 2, {"none.json"}));
  EXPECT_TRUE(ended(headway({"run", "plain.*", "nothing.*"}), 2, {"no scenario matches 'nothing.*'"}));
  EXPECT_TRUE(ended(headway({"run", "plain.pases"}), 2, {"did you mean 'plain.passes'"}));
  EXPECT_TRUE(ended(headway({"run", "--repeat", "0"}), 2, {"--repeat"}));
  EXPECT_TRUE(ended(headway({"run", "--timeout", "nan"}), 2, {"--timeout"}));
  EXPECT_TRUE(ended(headway({"run", "--resume"}), 2, {"results.json"}));
  EXPECT_TRUE(ended(headway({"run", "--out", to_text(folder / "machine.json")}), 2, {"output folder"}));
  EXPECT_EQ(journal(), "");
}

TEST_F(Commands, PlatformPrintsAFingerprintWhateverTheDriverDoes) {
  Reply reply = headway({"platform", "--json"});
  EXPECT_TRUE(ended(reply, 0));
  EXPECT_EQ(members(parse_json(reply.out),
                    {"os", "driver", "driver_model", "display", "watchdog", "gpu", "compute_capability"}),
            R"("linux" "580.178.04" "native" "headless" false "NVIDIA H200" "9.0")");
  EXPECT_THAT(reply.out, testing::Not(testing::HasSubstr(gpu.id())));

  set_machine(GpuState::absent);
  EXPECT_TRUE(ended(headway({"platform"}), 0, {"driver_model", "the fake GPU is absent"}));

  folder.write("ailment", "hangs");
  reply = headway({"platform", "--json", "--startup-timeout", "0.2"});
  EXPECT_TRUE(ended(reply, 1, {"no answer within 0.2 s"}));
  EXPECT_EQ(members(parse_json(reply.out), {"gpu", "watchdog"}), R"("unknown" "unknown")");
}

TEST_F(Commands, ListNeedsNoGpu) {
  const Reply reply = headway({"list", "--json", "hazard.b*", "early.*"});
  EXPECT_TRUE(ended(reply, 0));
  const Json list = parse_json(reply.out);
  ASSERT_EQ(list.size(), 2U);
  const Words keys = {"name", "kind", "description", "clauses", "remedy"};
  EXPECT_EQ(members(list[0], keys), R"("early.passes" "guarantee" "Passes first." ["FAKE-1"] null)");
  EXPECT_EQ(members(list[1], keys), R"("hazard.batches" "hazard" "Batches until cured." [] "plain.passes")");
  EXPECT_TRUE(ended(headway({"list", "--recorded"}), 0, {"hazard.hangs    hang (p)"}));
  EXPECT_EQ(journal(), "");
}

TEST_F(Commands, ExpectNamesTheEntry) {
  const Reply reply = headway({"expect", "hazard.hangs", "--json"});
  EXPECT_TRUE(ended(reply, 0, {"fake.toml\""}));
  EXPECT_EQ(members(parse_json(reply.out), {"outcomes", "evidence", "line"}), R"(["hang"] "predicted" 7)");
  EXPECT_EQ(members(parse_json(headway({"expect", "hazard.batches", "--json"}).out),
                    {"outcomes", "evidence", "file", "line"}),
            "[] null null null");
  EXPECT_TRUE(ended(headway({"expect", "hazard.hang"}), 2, {"did you mean 'hazard.hangs'"}));
  folder.write("ailment", "breaks");
  EXPECT_TRUE(ended(headway({"expect", "hazard.hangs"}), 0, {"nothing is recorded", "the GPU is lost"}));
}

TEST_F(Commands, ExpectTakesAnotherMachineInAnyForm) {
  const auto on = [&](const char* name, const std::string& text) {
    return headway({"expect", "hazard.hangs", "--platform", to_text(folder.write(name, text))});
  };
  const Words found = {"hang (predicted, fake.toml:7)"};
  EXPECT_TRUE(ended(on("a.json", "\xEF\xBB\xBF{\"os\": \"Linux\",\r\n\"display\": \"HEADLESS\"}"), 0, found));
  EXPECT_TRUE(ended(on("a.json", sample::results_json(sample::run({}))), 0, found));
  EXPECT_TRUE(ended(on("a.toml", "title = 'T'\nmatch = { os = 'linux', display = 'headless' }"), 0, found));
  EXPECT_TRUE(ended(on("a.json", R"({"os": "windows"})"), 0, {"nothing is recorded"}));
  EXPECT_TRUE(ended(on("a.json", R"({"os": "lin)"), 2, {"a.json: truncated"}));
  EXPECT_EQ(journal(), "");
}

TEST_F(Commands, BadPlatformFilesAreRefusedBeforeTheProbeStarts) {
  EXPECT_TRUE(ended(headway({"lint"}), 0, {"No problems. Files: 1; entries: 1"}));
  set_entries("[[expect]]\nscenario = 'hazard.hangs'\noutcome = 'hung'\nevidence = 'predicted'\n");
  for (const Words& command : {Words{"lint"}, Words{"run", "plain.*"}, Words{"expect", "plain.passes"}})
    EXPECT_TRUE(ended(headway(command), 2, {"own.toml:5: unknown outcome 'hung'"})) << command[0];
  EXPECT_EQ(journal(), "");
  EXPECT_FALSE(exists(folder / "out"));
}

TEST_F(Commands, ExecReportsHowAnyCommandEnded) {
  const auto exec = [&](const char* timeout, const Words& command, int status) {
    Words arguments = {"exec", "--timeout", timeout, "--json", "--"};
    arguments.insert(arguments.end(), command.begin(), command.end());
    const Reply reply = call(HEADWAY_PATH, arguments);
    EXPECT_TRUE(ended(reply, status, {R"("seconds": )", R"("output": ")"}));
    return members(parse_json(reply.out), {"outcome", "exit_code"});
  };
  EXPECT_EQ(exec("60", {HEADWAY_PATH, "--help"}, 0), R"("pass" 0)");
  EXPECT_EQ(exec("60", {FAKE_WORKER_PATH, "--json"}, 1), R"("wrong" 2)");
  EXPECT_THAT(exec("60", {MISBEHAVING_CHILD_PATH, "crash"}, 1), testing::StartsWith(R"("crash")"));
  EXPECT_EQ(exec("0.2", {FAKE_WORKER_PATH, "--run", "stalls.elsewhere"}, 1), R"("timeout" null)");
  EXPECT_TRUE(
      ended(call(HEADWAY_PATH, {"exec", "--timeout", "9", "--", "no-such-program"}), 2, {"no-such-program"}));
  EXPECT_TRUE(ended(call(HEADWAY_PATH, {"exec", "--timeout", "9"}), 2, {"needs a command"}));
}

TEST_F(Commands, RunWritesTheDocumentedResults) {
  // None of these may reach the scenario's own GoogleTest.
  environment.insert({{"GTEST_FILTER", "Other.*"},
                      {"GTEST_REPEAT", "2"},
                      {"GTEST_TOTAL_SHARDS", "2"},
                      {"GTEST_SHARD_INDEX", "1"}});
  EXPECT_TRUE(
      ended(headway({"run", "early.*"}), 0, {"[1/1] early.passes", "1 expected", "Selection passed."}));
  const Json run = read_json_file(folder / "out/results.json");
  EXPECT_EQ(members(run, {"format", "complete", "not_run"}), "1 true []");
  EXPECT_EQ(members(run.at("platform"), {"gpu"}), R"("NVIDIA H200")");
  const Json& result = run.at("results").at(0);
  EXPECT_EQ(members(result, {"scenario", "kind", "outcome", "verdict", "where", "measures"}),
            R"("early.passes" "guarantee" "pass" "expected" "" {"delay":{"value":1.5,"unit":"ms"}})");
  EXPECT_THAT(members(result, {"output"}), testing::HasSubstr("mere output"));
  EXPECT_GE(run.at("seconds").get<double>(), result.at("seconds").get<double>());
  EXPECT_EQ(journal(), "--fingerprint --health early.passes --fingerprint");
}

}  // namespace
}  // namespace headway
