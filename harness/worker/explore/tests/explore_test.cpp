// The real `headway` and the real explore.* scenarios, on the fake of CUDA.

#include "harness/base/support/json.hpp"
#include "harness/testing/bench.hpp"
#include "harness/testing/fake_cuda/fake_cuda.hpp"
#include "harness/worker/explore/tests/programs.hpp"

namespace headway {
namespace {

class Exploring : public Bench {
 protected:
  [[nodiscard]] Reply on_fake(Words arguments) const {
    arguments.insert(arguments.end(), {"--suite", EXPLORE_SUITE_PATH, "--out", to_text(folder / "out")});
    return call(HEADWAY_PATH, std::move(arguments));
  }

  [[nodiscard]] std::string saved(const explore::Program& program) const {
    return to_text(folder.write("saved.json", explore::failure_document({.program = program})));
  }

  void behave_later(fake_cuda::Behaviour behaviour, const char* submissions = "40") {
    environment[fake_cuda::submissions_first_variable] = submissions;
    environment[fake_cuda::later_behaviour_variable] = name_of(behaviour);
  }

  [[nodiscard]] explore::Failure only_failure() const { return explored_in(results()).failure.value(); }
};

TEST_F(Exploring, FindsNothingOnARightDriverAndReportsWhatItTested) {
  const Reply reply = on_fake({"explore", "--for", "3", "--json"});
  ASSERT_TRUE(ended(reply, 0));
  const Json json = parse_json(reply.out);
  EXPECT_EQ(json.at("failures"), Json::array());
  EXPECT_GT(json.at("calls"), 20 * json.at("programs").get<int>());
  EXPECT_GT(json.at("tested_edges"), 0);
  EXPECT_GE(json.at("seconds"), 3);
  EXPECT_EQ(results().results.size(), 7U);
  EXPECT_THAT(folder.read("out/report.html"),
              testing::HasSubstr("<b>a wait for an event holds back later work (EVENT-2)</b>"));
}

TEST_F(Exploring, RunsEveryForm) {
  EXPECT_TRUE(ended(on_fake({"explore", "--replay", saved(explore::sample::every_form()), "--for", "1"}), 0,
                    {"the saved failure did not recur"}));
  EXPECT_GT(explored_in(results()).programs, 0U);
}

TEST_F(Exploring, BlamesNoLegalDriver) {
  using enum fake_cuda::Behaviour;
  for (const auto behaviour : {batching, serialized, synchronous}) {
    behave_later(behaviour, "0");
    EXPECT_TRUE(ended(on_fake({"run", "explore.all_calls"}), 0)) << name_of(behaviour);
    EXPECT_GT(explored_in(results()).programs, 0U);
  }
}

TEST_F(Exploring, IsInconclusiveWhereNothingCanBeHeld) {
  behave_later(fake_cuda::Behaviour::synchronous, "0");
  EXPECT_TRUE(
      ended(on_fake({"run", "explore.events"}), 0, {"inconclusive", "no work was ever seen pending"}));
}

TEST_F(Exploring, ShrinksAConditionalDefectToItsConditionAndReplaysIt) {
  const std::string defect = "wait_lost.with_priority";
  ASSERT_TRUE(
      ended(on_fake({"run", "explore.events", "--inject", defect, "--soak", "30"}), 1, {"explore --replay"}));
  const explore::Failure failure = only_failure();
  EXPECT_EQ(failure.clause, "EVENT-2");
  EXPECT_TRUE(failure.shrunk);
  EXPECT_THAT(failure.reproducer, testing::HasSubstr("StreamCreateWithPriority"));
  EXPECT_THAT(folder.read("out/report.html"), testing::HasSubstr("#include &lt;cuda.h&gt;"));
  ASSERT_TRUE(ended(call(HEADWAY_PATH,
                         {"report", to_text(folder / "out/results.json"), "--out", to_text(folder / "r.md")}),
                    0));
  EXPECT_THAT(folder.read("r.md"), testing::HasSubstr("\n    #include <cuda.h>\n"));

  const std::string file = saved(failure.program);
  const Reply again = on_fake({"explore", "--replay", file, "--inject", defect, "--for", "30", "--json"});
  ASSERT_TRUE(ended(again, 1));
  const Json found = parse_json(again.out).at("failures").at(0);
  EXPECT_EQ(found.at("clause"), "EVENT-2");
  EXPECT_LE(found.at("calls"), explore::count_calls(failure.program));
  EXPECT_EQ(folder.read(found.at("reproducer").get<std::string>()), only_failure().reproducer);
  EXPECT_TRUE(ended(on_fake({"explore", "--replay", found.at("replay"), "--for", "1"}), 0));
  EXPECT_TRUE(exists(to_path(found.at("replay").get<std::string>())));
}

TEST_F(Exploring, ShrinksADefectInEachNewerKindOfCallToThatCall) {
  for (const auto& [scenario, defect, call] :
       {std::tuple{"explore.all_calls", "copy_early.in_batch", "cudaMemcpyBatchAsync"},
        {"explore.contexts", "wait_lost.in_green_context", "cuGreenCtxStreamCreate"},
        {"explore.contexts", "context_wait_lost.in_second_context", "cuCtxWaitEvent"},
        {"explore.semaphores", "signal_early.after_copy", "cuSignalExternalSemaphoresAsync"},
        {"explore.semaphores", "semaphore_wait_lost.with_priority", "cuWaitExternalSemaphoresAsync"},
        {"explore.graphs", "edge_lost.out_of_conditional", "cudaGraphConditionalHandleCreate"},
        {"explore.graphs", "edge_lost.when_programmatic", "cudaGraphDependencyTypeProgrammatic"}}) {
    ASSERT_TRUE(ended(on_fake({"run", scenario, "--inject", defect, "--soak", "30"}), 1)) << defect;
    EXPECT_THAT(only_failure().reproducer, testing::HasSubstr(call));
  }
}

TEST_F(Exploring, OnlyProgramsWithASemaphoreNeedVulkan) {
  environment["FAKE_CLIENT"] = "other_gpu";
  EXPECT_TRUE(ended(on_fake({"run", "explore.semaphores"}), 77, {"Vulkan"}));
  EXPECT_TRUE(ended(on_fake({"explore", "--replay", saved(explore::sample::one_signal())}), 77));
  EXPECT_TRUE(ended(on_fake({"explore", "--replay", saved(explore::sample::one_wait()), "--for", "1"}), 0,
                    {"did not recur"}));
}

TEST_F(Exploring, AShrunkProgramFailsWithoutTheHistoryOfItsProcess) {
  // An event that an earlier program recorded would meet this condition too.
  const std::string defect = "kernel_early.after_partial_wait";
  ASSERT_TRUE(ended(on_fake({"run", "explore.all_calls", "--inject", defect, "--soak", "30"}), 1));
  EXPECT_TRUE(ended(
      on_fake({"explore", "--replay", saved(only_failure().program), "--inject", defect, "--for", "20"}), 1));
}

TEST_F(Exploring, TheSelfcheckStopsAtTheScenarioThatCatches) {
  const Reply reply = on_fake({"selfcheck", "kernel_early.after_wait", "--json"});
  ASSERT_TRUE(ended(reply, 0));
  const Json trial = parse_json(reply.out).at("defects").at(0);
  EXPECT_EQ(trial.at("caught_by").size(), 1U);
  EXPECT_LT(trial.at("seen").size(), 5U);
}

TEST_F(Exploring, TheNodeCheckRunsCampaignsInOneProcessAndFailsUnderADefect) {
  Words check{"check", "--json", "--timeout", "60", "--suite", EXPLORE_SUITE_PATH};
  const Reply reply = call(HEADWAY_PATH, check);
  ASSERT_TRUE(ended(reply, 0, {"HEALTHY"}));
  // On a busy host, the fake GPU may test too little in a campaign's one second.
  const Json ran = parse_json(reply.out).at("gpus").at(0).at("ran");
  EXPECT_EQ(ran.size(), 4U);
  for (const Json& turn : ran)
    EXPECT_THAT(turn.at("outcome"), testing::AnyOf("pass", "inconclusive")) << turn;
  check.insert(check.end(), {"--inject", "kernel_early.after_wait"});
  EXPECT_TRUE(ended(call(HEADWAY_PATH, check), 1, {"FAULTY", "(wrong): "}));
}

TEST_F(Exploring, ReportsACallThatFailsWithItsProgram) {
  behave_later(fake_cuda::Behaviour::faulting);
  EXPECT_TRUE(ended(on_fake({"run", "explore.events"}), 1, {"wrong", "returned an error of the fake"}));
  EXPECT_FALSE(only_failure().shrunk);
}

TEST_F(Exploring, ReportsAProgramThatNeverEnds) {
  behave_later(fake_cuda::Behaviour::stuck);
  EXPECT_TRUE(ended(on_fake({"explore", "--replay", saved(explore::sample::one_wait()), "--for", "1h"}), 1,
                    {"hang"}));
  EXPECT_EQ(only_failure().clause, "FP-4");
  EXPECT_EQ(only_failure().program, explore::sample::one_wait());
}

TEST_F(Exploring, ALostSignalIsAHangThoughAWaitForAValueMayDeadlock) {
  behave_later(fake_cuda::Behaviour::losing, "0");
  explore::Program program = explore::sample::one_signal();
  program.streams.resize(4, explore::Form::non_blocking_stream);
  program.steps.push_back({.form = explore::Form::write_value, .stream = 2});
  program.steps.push_back({.form = explore::Form::wait_value, .stream = 3});
  EXPECT_TRUE(ended(on_fake({"explore", "--replay", saved(program), "--for", "2"}), 1, {"hang"}));
  EXPECT_EQ(only_failure().program, program);
}

TEST_F(Exploring, AReplayIsNoQualificationAndAStrayVariableMakesNone) {
  environment[explore::replay_variable] = saved(explore::sample::one_wait());
  ASSERT_TRUE(
      ended(on_fake({"explore", "--replay", environment[explore::replay_variable], "--for", "1"}), 0));
  EXPECT_EQ(decide(results()), Decision::incomplete);
  ASSERT_TRUE(ended(on_fake({"run", "explore.events"}), 0));
  EXPECT_GT(explored_in(results()).calls, 20 * explored_in(results()).programs);
}

TEST_F(Exploring, LostWorkIsCaughtAndNotWaitedOut) {
  behave_later(fake_cuda::Behaviour::losing);
  EXPECT_TRUE(ended(on_fake({"run", "explore.events"}), 1, {"FP-4", "never ran"}));
}

TEST_F(Exploring, AnInterruptKeepsWhatWasExplored) {
  const std::string script = R"("$0" explore --for 1h --suite "$1" --out "$2" 2>"$2.log" &
    until grep -qs 'so far' "$2.log"; do sleep 0.1; done; kill -TERM $!; wait $!)";
  EXPECT_TRUE(ended(call("sh", {"-c", script, HEADWAY_PATH, EXPLORE_SUITE_PATH, to_text(folder / "out")}),
                    130, {"It was interrupted"}));
  EXPECT_GT(explored_in(results()).tested_edges(), 0U);
}

TEST_F(Exploring, RefusesBadInputBeforeItStarts) {
  const std::string results_file = to_text(folder.write("other.json", "{}"));
  EXPECT_TRUE(ended(on_fake({"explore", "--replay", results_file}), 2, {"other.json: not a failure"}));
  EXPECT_TRUE(ended(on_fake({"explore", "--replay", ""}), 2));
  EXPECT_TRUE(ended(on_fake({"explore", "--for", "0"}), 2));
  EXPECT_FALSE(exists(folder / "out"));
  set_machine(GpuState::absent);
  EXPECT_TRUE(ended(on_fake({"explore"}), 77, {"Nothing could run"}));
}

}  // namespace
}  // namespace headway
