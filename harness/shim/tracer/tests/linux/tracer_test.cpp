// The real tool and the real tracer, on a fake program and a fake driver.

#include "harness/base/supervisor/supervisor.hpp"
#include "harness/base/support/json.hpp"
#include "harness/testing/bench.hpp"

namespace headway {
namespace {

class Tracer : public Bench {
 protected:
  Tracer() {
    create_directory(folder / "tmp");
    environment["TMPDIR"] = to_text(folder / "tmp");
    environment["HEADWAY_CUPTI"] = FAKE_CUDA_DRIVER_PATH;
    for (const char* setting : {"CUDA_INJECTION64_PATH", "CUDA_MODULE_LOADING", "CUDA_LAUNCH_BLOCKING"})
      environment[setting] = "";
  }

  [[nodiscard]] Reply diagnose(const std::string& act, Words options = {}) const {
    options.insert(options.begin(), {"diagnose", "--stall-after", "0.05"});
    options.insert(options.end(), {"--", FAKE_CUDA_PROGRAM_PATH, act});
    return call(HEADWAY_PATH, options);
  }

  [[nodiscard]] Json verdict(const std::string& act, Words options = {}) const {
    options.emplace_back("--json");
    return parse_json(diagnose(act, options).out);
  }

  /// A shell script, to which the fake program is $0.
  [[nodiscard]] Reply diagnose_script(const std::string& script) const {
    return call(HEADWAY_PATH,
                {"diagnose", "--stall-after", "0.05", "--", "sh", "-c", script, FAKE_CUDA_PROGRAM_PATH});
  }

  /// Lets the fake program go on once its stall has been reported, and then ends with `status`.
  Reply recover_and_exit(int status) {
    environment["FAKE_GO"] = to_text(folder / "go");
    const std::string script =
        R"("$0" diagnose --stall-after 0.05 -- sh -c '"$0" recovers; exit $1' "$1" "$2" 2>&1)";
    Reply reply;
    const Execution execution = supervise(
        {"sh", {"-c", script, HEADWAY_PATH, FAKE_CUDA_PROGRAM_PATH, std::to_string(status)}, environment},
        {.timeout = Seconds(100)}, [&](std::string_view bytes) {
          reply.out += bytes;
          folder.write("go", "");
          return std::nullopt;
        });
    reply.status = execution.exit.value_or(Exit{-1}).code;
    return reply;
  }

  static std::string hazards_in(const Json& verdict) {
    Words names;
    for (const Json& finding : verdict.at("findings")) names.push_back(finding.at("hazard"));
    return join(names, " ");
  }

  static constexpr int killed = 128 + 9;
};

TEST_F(Tracer, SaysNothingAgainstAHealthyProgramAndLeavesNothingBehind) {
  const Json said = verdict("healthy");
  EXPECT_EQ(said.at("traced_processes"), 1);
  EXPECT_EQ(said.at("stalled"), false);
  EXPECT_EQ(hazards_in(said), "");
  EXPECT_TRUE(is_empty(folder / "tmp"));
}

TEST_F(Tracer, ExplainsAKilledProgramNowAndFromItsSavedTrace) {
  const std::string saved = to_text(folder / "trace.json");
  const Words phrases = {"has been in cuLaunchKernel of kernel setter(int volatile*) on stream 2",
                         "kernel waiter(int volatile*), from", "Likely cause: handshake.cold_setter"};
  EXPECT_TRUE(ended(diagnose("cold_setter", {"--save", saved}), killed, phrases));
  EXPECT_TRUE(ended(call(HEADWAY_PATH, {"diagnose", "--trace", saved}), 1, phrases));
}

TEST_F(Tracer, NamesTheLineOfTheBlockedCall) {
  const Reply reply = diagnose("second_free", {"--json"});
  const Json said = parse_json(reply.out);
  EXPECT_EQ(hazards_in(said), "hidden_wait.free");
  const Json& caller = said.at("threads").at(0).at("callers").at(0);
  EXPECT_THAT(caller.at("function").get<std::string>(), testing::HasSubstr("second_free"));
  EXPECT_THAT(reply.errors, testing::StartsWith("line " + caller.at("line").dump() + "\n"));
}

TEST_F(Tracer, GivesModuleAndOffsetWithoutAddr2line) {
  environment["PATH"] = to_text(folder / "tmp");
  EXPECT_TRUE(ended(diagnose("second_free"), killed, {"from fake-cuda-program+0x", "hidden_wait.free"}));
}

TEST_F(Tracer, TellsPageableMemoryFromPinned) {
  EXPECT_EQ(hazards_in(verdict("copies")), "hidden_wait.pageable_download");
}

TEST_F(Tracer, KnowsTheKindsOfStream) {
  EXPECT_TRUE(
      ended(diagnose("default_streams"), killed,
            {"default_stream.legacy_waits_for_blocking", "; waits for the default stream of thread"}));
}

TEST_F(Tracer, AsksHowManyBlocksFit) {
  const Json said = verdict("oversized_grid");
  ASSERT_EQ(hazards_in(said), "progress.grid_barrier_one_block_over");
  EXPECT_THAT(said.at("findings").at(0).at("evidence").get<std::string>(),
              testing::HasSubstr("81 blocks, of which 80 fit"));
}

TEST_F(Tracer, TakesCapturedWorkForNoWork) {
  const Json streams = verdict("captured").at("streams");
  ASSERT_EQ(streams.size(), 1U);
  EXPECT_EQ(streams.at(0).at("oldest").at(0).at("kernel"), "waiter(int volatile*)");
}

TEST_F(Tracer, FoldsARunOfQueriesIntoOne) {
  const std::string saved = to_text(folder / "trace.json");
  ASSERT_TRUE(ended(diagnose("polls", {"--save", saved}), killed));
  const Json process = read_json_file(to_path(saved)).at("processes").at(0);
  EXPECT_EQ(process.at("calls").size(), 3U);
  const Json& polling = process.at("threads").at(0).at("polling");
  EXPECT_GT(polling.at("ended"), polling.at("began"));
}

TEST_F(Tracer, SeesIntoAHostFunction) {
  const Json said = verdict("host_function");
  ASSERT_EQ(hazards_in(said), "host_function.lock_held_across_sync");
  EXPECT_EQ(said.at("threads").at(0).at("state"), "in_host_function");
  EXPECT_THAT(said.at("threads").at(0).at("summary").get<std::string>(),
              testing::HasSubstr("stuck_callback"));
}

TEST_F(Tracer, RemembersAnOldKernelThroughManyCallsAndThreads) {
  const Json said = verdict("long_run");
  EXPECT_EQ(hazards_in(said), "hidden_wait.free");
  EXPECT_EQ(said.at("threads").size(), 2U);
  ASSERT_EQ(said.at("streams").size(), 1U);
  EXPECT_EQ(said.at("streams").at(0).at("oldest").at(0).at("kernel"), "waiter(int volatile*)");
  EXPECT_THAT(said.at("notes").dump(), testing::HasSubstr("no longer in its trace buffer"));
}

TEST_F(Tracer, ReportsAWatchdogErrorEvenIfTheProgramIgnoresIt) {
  EXPECT_TRUE(ended(diagnose("watchdog"), 0, {"Proven cause: watchdog.long_kernel"}));
}

TEST_F(Tracer, GivesAForkedChildABufferOfItsOwn) {
  EXPECT_TRUE(ended(diagnose("allocates_in_fork"), 0, {"Proven cause: process.use_after_fork"}));
  const Json said = verdict("frees_in_fork");
  EXPECT_EQ(said.at("traced_processes"), 2);
  EXPECT_EQ(hazards_in(said), "");
}

TEST_F(Tracer, FollowsChildProcessesAndKeepsOnlyTheLastFewBuffers) {
  const Reply reply = diagnose_script(R"sh("$0" watchdog; for turn in $(seq 30); do "$0" healthy; done
      until [ "$(ls "$HEADWAY_TRACE_FOLDER" | wc -l)" -le 16 ]; do sleep 0.01; done; "$0" second_free)sh");
  EXPECT_TRUE(ended(reply, killed, {"cause: hidden_wait.free", "cause: watchdog.long_kernel"}));
}

TEST_F(Tracer, TellsOfAStallAndLetsTheProgramGoOn) {
  const Reply reply = recover_and_exit(0);
  ASSERT_TRUE(
      ended(reply, 0,
            {"It is left running", "hidden_wait.free", "ended with exit status 0", "it was no deadlock"}));
  EXPECT_EQ(reply.out.find("cause:"), reply.out.rfind("cause:")) << reply.out;
}

TEST_F(Tracer, ExplainsTheStallThatAProgramGaveUpOn) {
  const Reply reply = recover_and_exit(5);
  ASSERT_TRUE(ended(reply, 5, {"ended with exit status 5"}));
  EXPECT_THAT(reply.out.substr(reply.out.find("exit status 5")),
              testing::HasSubstr("cause: hidden_wait.free"));
}

TEST_F(Tracer, SaysWhyItCannotTrace) {
  EXPECT_TRUE(
      ended(diagnose_script(R"(ulimit -f 100; "$0" healthy)"), 0, {"trace buffer could not be written"}));
  environment["FAKE_CUPTI_TAKEN"] = "1";
  EXPECT_TRUE(ended(diagnose("healthy"), 0, {"CUPTI is taken by a profiler"}));
  environment["HEADWAY_CUPTI"] = to_text(folder / "no-cupti.so");
  EXPECT_TRUE(ended(diagnose("healthy"), 0, {"CUPTI was not found", "no-cupti.so"}));
}

TEST_F(Tracer, SurvivesABufferThatTheProgramSpoilt) {
  const Reply reply = diagnose_script(R"sh("$0" watchdog; cd "$HEADWAY_TRACE_FOLDER"; mkfifo 1.fifo
      head -c 3000000 /dev/urandom | dd of="$(ls | grep -v fifo)" bs=8 seek=1 conv=notrunc 2>/dev/null; exit 4)sh");
  EXPECT_TRUE(ended(reply, 4, {"ended with exit status 4"}));
}

TEST_F(Tracer, AnExperimentThatCuresTheHangProvesItsCause) {
  EXPECT_TRUE(ended(diagnose("cold_setter", {"--experiments"}), killed,
                    {"Proven cause: handshake.cold_setter", "it hangs by default",
                     "* finishes with CUDA_MODULE_LOADING=EAGER", "  hangs with CUDA_LAUNCH_BLOCKING=1"}));
}

TEST_F(Tracer, WarnsOfAProgramThatWouldHangWhereWorkIsBatched) {
  const Words options = {"--experiments", "--timeout", "3"};
  const Json said = verdict("watches_memory", options);
  EXPECT_EQ(said.at("outcome"), "finishes");
  EXPECT_EQ(hazards_in(said), "submission.launch_then_sleep");
  EXPECT_EQ(verdict("watches_memory_and_queries", options).at("experiments").back().at("outcome"),
            "finishes");
}

}  // namespace
}  // namespace headway
