// The scenario library gives every outcome that it can: library_worker.cpp, supervised, on the fake of CUDA.

#include <gmock/gmock.h>

#include "harness/testing/fake_cuda/fake_cuda.hpp"
#include "harness/tool/run/helpers.hpp"

namespace headway::fake_cuda {
namespace {

using enum Behaviour;
using enum Outcome;

struct LibraryCase {
  const char* scenario;
  Behaviour behaviour;
  Outcome outcome;
  const char* where = "";
};

constexpr const char* by_kill = "(ended by the hard timeout)";

constexpr auto library_cases = std::to_array<LibraryCase>({
    {"marker", right, pass},
    {"marker", batching, pass},
    {"marker", stuck, hang, by_kill},
    {"marker", faulting, wrong, "cudaStreamQuery returned"},
    {"marker", timed_out, watchdog},
    {"marker_behind_work", right, pass},
    {"marker_behind_work", losing, wrong, "its stream is idle, and it has not run"},
    {"marker_behind_work", lying, wrong, "its stream is idle, and it has not run"},

    {"orders", right, pass},
    {"orders", batching, pass},
    {"orders", unordered, wrong, "it ran while the gate was shut"},
    {"orders", losing, wrong, "its stream is idle, and it has not run"},
    {"orders", serialized, inconclusive, "an unordered control did not run"},
    {"orders", synchronous, inconclusive, "the call that enqueues a gate waited for it"},
    {"orders", stuck, inconclusive, "the gate did not start"},
    {"orders_unrelated", right, wrong, "it ran while the gate was shut"},
    {"orders_unrelated", batching, wrong, "it ran while the gate was shut"},
    {"orders_through_event", right, pass},
    {"orders_through_event", batching, pass},
    {"orders_through_event", unordered, wrong, "it ran while the gate was shut"},
    {"holds_back", right, pass},
    {"holds_back", unordered, wrong, "it ran while the gate was shut"},
    {"holds_back_too_late", right, inconclusive, "the gate opened by itself"},
    {"holds_back_after_rescue", right, inconclusive, "the gate opened by itself"},
    {"orders", batching_by_stream, pass},
    {"holds_back_spoiled", right, inconclusive, "the gate opened by itself"},
    {"opened_gate_outlives_deadline", right, pass},
    {"blocks_for_ever", right, hang, by_kill},
    {"blocks", right, pass},
    {"blocks", batching, pass},
    {"blocks", lying, wrong, "the sync returned while the gate was shut"},
    {"blocks_when_open", right, inconclusive, "the gate was open before the call"},

    {"must_finish", right, pass},
    {"must_finish", batching, pass},
    {"must_finish", stuck, hang, by_kill},
    {"must_finish_in_time", right, pass},
    {"must_finish_in_time", batching, pass},
    {"must_finish_in_time", serialized, hang, "the handshake"},
    {"must_return", right, pass},
    {"must_return", batching, pass},
    {"must_return", synchronous, hang, "the launch"},
    {"must_return_slowly", right, inconclusive, "stayed slow after the rescue"},
    {"must_return_spoiled", right, inconclusive, "reached its deadline"},
    {"must_happen", right, pass},
    {"must_happen", batching, pass},
    {"must_happen", serialized, hang, "the handshake"},
    {"must_happen_spoiled", right, inconclusive, "reached its deadline"},
    {"must_happen_unaided", right, pass},
    {"must_happen_unaided", batching, batch, "ran only once the host queried its stream"},
    {"must_happen_unaided", stuck, hang, "the kernel"},
    {"must_happen", batching_by_stream, pass},
    {"must_happen_after_work", right, pass},
    {"must_happen_after_work", batching, batch},
    {"poll_by_late_host", right, pass},
    {"fault_of_slow_work", right, pass},
    {"fault_of", faulting, pass},
    {"fault_of", right, wrong},
    {"call_of_newer_driver", right, skip, "a new call returned"},
    {"code_of_newer_driver", right, skip, "a launch returned"},
});

std::string name_of_case(const LibraryCase& one) {
  return std::string(one.scenario) + "_when_" + std::string(name_of(one.behaviour));
}

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest looks for this name
void PrintTo(const LibraryCase& one, std::ostream* out) { *out << name_of_case(one); }

class ScenarioLibrary : public testing::TestWithParam<LibraryCase> {};

TEST_P(ScenarioLibrary, GivesTheOutcome) {
  const LibraryCase& wanted = GetParam();
  const bool to_be_killed = std::string_view(wanted.where) == by_kill;
  const Scenario scenario{.name = std::string("library.") + wanted.scenario,
                          .environment = {{"FAKE_CUDA", std::string(name_of(wanted.behaviour))}},
                          .timeout = Seconds(to_be_killed ? 2 : 60)};
  const Observation seen = observe(to_path(LIBRARY_WORKER_PATH), scenario, {}, {}, {});
  EXPECT_EQ(name_of(seen.outcome), name_of(wanted.outcome)) << seen.where << '\n' << seen.output;
  EXPECT_THAT(seen.where, testing::HasSubstr(wanted.where));
  EXPECT_EQ(seen.killed, to_be_killed);
  EXPECT_FALSE(seen.measures.contains("went on"));
}

INSTANTIATE_TEST_SUITE_P(OnFakeCuda, ScenarioLibrary, testing::ValuesIn(library_cases));

}  // namespace
}  // namespace headway::fake_cuda
