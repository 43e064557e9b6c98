#include "harness/worker/explore/generator.hpp"

#include <gmock/gmock.h>

#include "harness/base/support/json.hpp"
#include "harness/testing/refusal.hpp"
#include "harness/worker/explore/mixes.hpp"
#include "harness/worker/explore/script.hpp"
#include "harness/worker/explore/tests/programs.hpp"

namespace headway::explore {
namespace {

const Features every_feature = features_of(sample::every_form());

std::vector<Program> generated(const Mix& mix, const Features& features, unsigned seed, std::size_t count) {
  Generator generator(mix, features, seed);
  const PowerCount untested;
  std::vector<Program> programs;
  while (programs.size() < count) programs.push_back(generator.next(untested));
  return programs;
}

std::set<Form> forms_run_by(const std::vector<Program>& programs) {
  std::set<Form> forms;
  for (const Program& program : programs) {
    const Script script{Plan(program)};
    forms.insert(script.streams.begin(), script.streams.end());
    forms.insert(script.events.begin(), script.events.end());
    for (const auto* part : {&script.setup, &script.steps, &script.cleanup}) {
      for (const Instruction& instruction : *part) forms.insert(instruction.form);
    }
  }
  return forms;
}

TEST(Generating, KeepsWithinTheLimitsInEveryMix) {
  for (const Mix& mix : {mixes::all_calls, mixes::contexts, mixes::deep_queues, mixes::events, mixes::graphs,
                         mixes::semaphores, mixes::threads}) {
    for (const Program& program : generated(mix, every_feature, 1, 60))
      ASSERT_EQ(flaw_of(program), std::nullopt);
  }
}

TEST(Generating, FollowsItsSeed) {
  EXPECT_EQ(generated(mixes::all_calls, every_feature, 7, 3),
            generated(mixes::all_calls, every_feature, 7, 3));
  EXPECT_NE(generated(mixes::all_calls, every_feature, 7, 1),
            generated(mixes::all_calls, every_feature, 8, 1));
}

TEST(Generating, LeavesTheKnownFaultsOfARealDriverToTheirScenarios) {
  for (const Program& program : generated(mixes::contexts, every_feature, 1, 300)) {
    EXPECT_FALSE(std::ranges::count(program.streams, Form::second_context_stream) != 0 &&
                 std::ranges::count(program.events, Form::interprocess_event) != 0);
    for (const Step& step : program.steps) {
      ASSERT_FALSE(traits_of(step.form).family == Family::graph &&
                   context_of(step, program) == ContextKind::green);
    }
  }
}

TEST(Generating, LinksNoSmallMemsetOrUploadThroughASemaphore) {
  std::size_t huge_writes = 0;
  for (const Program& program : generated(mixes::semaphores, every_feature, 1, 200)) {
    const Plan plan(program);
    for (const Link& link : plan.links) {
      const Piece& earlier = plan.pieces[link.earlier];
      const Family family = traits_of(earlier.form).family;
      if (link.rule != ordering::Rule::semaphore_wait) continue;
      if (family != Family::memset && family != Family::upload) continue;
      ASSERT_EQ(earlier.size, Size::huge) << name_of(earlier.form);
      ++huge_writes;
    }
  }
  EXPECT_GT(huge_writes, 0U);
}

TEST(Generating, UsesEveryFormThatTheGpuHasAndNoOther) {
  std::set<Form> used = forms_run_by(generated(mixes::all_calls, every_feature, 1, 500));
  used.merge(forms_run_by(generated(mixes::contexts, every_feature, 1, 100)));
  used.merge(forms_run_by(generated(mixes::deep_queues, every_feature, 1, 50)));
  used.merge(forms_run_by(generated(mixes::graphs, every_feature, 1, 200)));
  used.merge(forms_run_by(generated(mixes::semaphores, every_feature, 1, 5)));
  for (const Form form : all_forms()) EXPECT_TRUE(used.contains(form)) << name_of(form);
  for (const Mix& mix : {mixes::all_calls, mixes::contexts, mixes::graphs, mixes::semaphores}) {
    for (const Form form : forms_run_by(generated(mix, {}, 1, 50)))
      EXPECT_EQ(traits_of(form).feature, Feature::always) << name_of(form);
  }
  EXPECT_EQ(every_feature.size() + 1, names_of(Feature{}).size());
  EXPECT_EQ(forms_run_by({sample::every_form()}).size(), form_count);
}

/// As a driver would that runs each piece as soon as it may: a hold sees all ended but what follows it.
void run_ideally(const Plan& plan, PowerCount& tested) {
  std::vector<kernels::Sight> sights(plan.pieces.size());
  for (std::size_t hold = 0; hold < plan.pieces.size(); ++hold) {
    sights[hold].submitted = plan.pieces[hold].until;
    for (std::size_t id = 0; id < plan.pieces.size() && plan.pieces[hold].until != 0; ++id) {
      const bool pending = id == hold || plan.pieces[id].ancestors[hold];
      sights[hold].ripe.at[id] = sights[hold].end.at[id] =
          pending ? kernels::Seen::clear : kernels::Seen::set;
    }
  }
  tested.add(plan, {sights});
}

TEST(Generating, SteersUntilEveryCombinationIsTested) {
  PowerCount tested;
  for (const auto& [mix, programs] : {std::pair{mixes::all_calls, 1000}, {mixes::semaphores, 150}}) {
    Generator generator(mix, every_feature, 1);
    for (int program = 0; program < programs; ++program) run_ideally(Plan(generator.next(tested)), tested);
  }
  for (const Cell& cell : all_cells()) {
    EXPECT_NE(tested.at(cell), 0U) << name_of(cell.link) << ' ' << name_of(cell.earlier) << ' '
                                   << name_of(cell.later);
  }
}

TEST(Generating, SoonPutsEveryKindOfNodeJustBehindAHold) {
  std::set<Form> held;
  for (const Program& program : generated(mixes::graphs, every_feature, 1, 200)) {
    for (const Step& step : program.steps) {
      if (!step.holds || traits_of(step.form).family != Family::graph) continue;
      const Graph& graph = program.graphs[step.graph];
      if (graph.nodes.size() > 1 && graph.parents[1] == 1 && traits_of(graph.nodes[0]).is_kernel())
        held.insert(graph.nodes[1]);
    }
  }
  for (const Form form : all_forms())
    EXPECT_EQ(held.contains(form), traits_of(form).use == Use::node) << name_of(form);
}

TEST(ProgramFile, HoldsAWholeProgram) {
  std::vector<Program> programs = generated(mixes::deep_queues, every_feature, 1, 5);
  programs.push_back(sample::every_form());
  for (const Program& program : programs)
    EXPECT_EQ(parse_json(to_json_line(program)).get<Program>(), program);
}

TEST(ProgramFile, IsRefusedIfItCouldReachOtherMemoryOrWaitForEver) {
  const auto refusal_of = [](const std::string& steps, const std::string& graphs = "") {
    return refusal([&] {
      return parse_json(R"({"streams": ["legacy_stream"], "events": ["untimed_event"], "graphs": [)" +
                        graphs + R"(], "steps": [)" + steps + "]}")
          .get<Program>();
    });
  };
  const auto times = [](int count, const std::string& step) { return join(std::vector(count, step), ","); };
  using testing::HasSubstr;
  EXPECT_EQ(refusal_of(times(255, R"({"form": "launch"})")), "(accepted)");
  EXPECT_EQ(refusal_of(times(256, R"({"form": "launch"})")), "step 256: there is too much work");
  EXPECT_THAT(refusal_of(times(5, R"({"form": "memset", "size": "huge"})")), HasSubstr("too many big"));
  EXPECT_THAT(refusal_of(R"({"form": "lunch"})"), HasSubstr("did you mean 'launch'"));
  EXPECT_THAT(refusal_of(R"({"form": "launch", "stream": 1})"), HasSubstr("that is not there"));
  EXPECT_THAT(refusal_of(R"({"form": "launch", "stream": 256})"), HasSubstr("whole number up to 255"));
  EXPECT_THAT(refusal_of(R"({"form": "launch_graph"})"), HasSubstr("that is not there"));
  EXPECT_THAT(refusal_of(R"({"form": "launch", "graph": 200})"), HasSubstr("that is not there"));
  EXPECT_THAT(refusal_of(R"({"form": "wait_value"})"), HasSubstr("no value has been written"));
  EXPECT_THAT(refusal_of(R"({"form": "destroy_stream"})"), HasSubstr("cannot be destroyed"));
  EXPECT_THAT(refusal_of(R"({"form": "destroy_graph"})"), HasSubstr("not a step"));
  EXPECT_THAT(refusal_of("", R"({"nodes": ["kernel_node"], "parents": [1]})"), HasSubstr("earlier parents"));
  EXPECT_THAT(refusal_of("", R"({"nodes": ["empty_node"], "parents": [0]})"), HasSubstr("some work"));
}

TEST(ProgramFile, IsRefusedIfAStepDoesNotSuitItsStream) {
  const auto flaw_in = [](Form stream, Form step) {
    return flaw_of({{stream}, {Form::untimed_event}, {{false, {Form::kernel_node}, {0}}}, {{step}}})
        .value_or("");
  };
  const std::string unsuited = "step 1: its form cannot go into such a stream";
  for (const Form step : {Form::upload, Form::download, Form::memset, Form::launch_with_pool,
                          Form::launch_graph, Form::destroy_stream}) {
    EXPECT_EQ(flaw_in(Form::second_context_stream, step), unsuited) << name_of(step);
    EXPECT_EQ(flaw_in(Form::green_stream, step), "") << name_of(step);
  }
  EXPECT_EQ(flaw_in(Form::stream_zero, Form::upload_batch), unsuited);
  EXPECT_EQ(flaw_in(Form::plain_stream, Form::wait_in_green_context), unsuited);
  EXPECT_EQ(flaw_in(Form::second_context_stream, Form::wait), "");
  EXPECT_THAT(flaw_in(Form::second_context_stream, Form::record), testing::HasSubstr("different contexts"));
}

TEST(ProgramFile, IsRefusedIfASemaphoreIsAwaitedInVainOrRunsOut) {
  Program program = sample::one_signal();
  EXPECT_EQ(flaw_of(program), std::nullopt);
  std::swap(program.steps[1], program.steps[2]);
  EXPECT_EQ(flaw_of(program), "step 2: no semaphore has been signalled");
  program.steps.assign(most_signals + 1, {Form::signal_semaphore});
  EXPECT_EQ(flaw_of(program), "step 33: there are too many signals");
  program.streams.front() = Form::blocking_stream;
  EXPECT_EQ(flaw_of(program), "step 1: its form cannot go into such a stream");
}

TEST(ProgramFile, IsRefusedIfANodeStandsWhereCudaPromisesNoOrder) {
  const auto is_sound = [](std::vector<Form> chain, Form launch = Form::launch_graph) {
    return !flaw_of(
        {{Form::plain_stream}, {Form::untimed_event}, {{false, std::move(chain), {0, 1}}}, {{launch}}});
  };
  EXPECT_TRUE(is_sound({Form::triggering_node, Form::dependent_node}, Form::launch_updated_graph));
  EXPECT_FALSE(is_sound({Form::dependent_node, Form::kernel_node}));
  EXPECT_FALSE(is_sound({Form::if_node, Form::dependent_node}));
  EXPECT_FALSE(is_sound({Form::kernel_node, Form::allocating_node}, Form::launch_updated_graph));
}

}  // namespace
}  // namespace headway::explore
