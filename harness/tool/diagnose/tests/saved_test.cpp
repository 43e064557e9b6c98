// The rules, on traces that gpu/accept.py saved on an H100 with driver 580.178.04 and CUDA 13.0.

#include <gmock/gmock.h>

#include "harness/base/support/text.hpp"
#include "harness/testing/source_tree.hpp"
#include "harness/tool/diagnose/documents.hpp"

namespace headway::diagnosis {
namespace {

std::filesystem::path saved_traces() { return in_source_tree("harness/tool/diagnose/tests/saved"); }

Trace saved_trace(const std::string& name) { return load_trace(saved_traces() / (name + ".trace.json")); }

std::string verdict_on(const Trace& trace) {
  const Diagnosis found = diagnose(trace);
  std::string verdict = found.stalled ? "stalled" : "no stall";
  for (const Finding& finding : found.findings)
    verdict.append(", ").append(name_of(finding.certainty)).append(" ").append(finding.hazard);
  return verdict;
}

TEST(SavedTrace, NamesTheCause) {
  const std::map<std::string, std::string> verdicts = {
      {"batching-experiment", "no stall, likely submission.launch_then_sleep"},
      {"child_process", "stalled, likely hidden_wait.free"},
      {"cold_handshake", "stalled, likely handshake.cold_setter"},
      {"cupy", "stalled, likely hidden_wait.free"},
      {"eager-experiment", "stalled, proven handshake.cold_setter"},
      {"first_launch", "stalled, likely hidden_wait.first_launch"},
      {"free_device", "stalled, likely hidden_wait.free"},
      {"free_host", "stalled, likely hidden_wait.free_host"},
      {"full_queue", "stalled, likely queue.depth"},
      {"late_load", "stalled, likely hidden_wait.first_launch"},
      {"launch_blocking", "stalled, likely environment.launch_blocking_waiter"},
      {"legacy_stream", "stalled, likely default_stream.legacy_waits_for_blocking"},
      {"lock_across_sync", "stalled, likely host_function.lock_held_across_sync"},
      {"one_connection", "stalled, likely queue.connections_1"},
      {"oversized_grid", "stalled, likely progress.grid_barrier_one_block_over"},
      {"pageable_download", "stalled, likely hidden_wait.pageable_download"},
      {"pageable_upload", "stalled, likely hidden_wait.pageable_upload"},
      {"slow_kernel", "stalled"},
      {"stack_size", "stalled, likely hidden_wait.set_stack_size"},
      {"torch", "stalled"},
      {"two_host_functions", "stalled, likely host_function.two_at_once"},
      {"use_after_fork", "no stall, proven process.use_after_fork"},
  };
  for (const auto& [name, verdict] : verdicts) EXPECT_EQ(verdict_on(saved_trace(name)), verdict) << name;
}

TEST(SavedTrace, OfACuredTwinHasNoFindingEvenIfItHadFailed) {
  int twins = 0;
  for (const auto& file : std::filesystem::directory_iterator(saved_traces())) {
    if (!to_text(file.path()).ends_with("-cured.trace.json")) continue;
    ++twins;
    Trace trace = load_trace(file.path());
    EXPECT_EQ(verdict_on(trace), "no stall") << file.path();
    trace.exit.code = 1;
    EXPECT_EQ(verdict_on(trace), "no stall") << file.path();
  }
  EXPECT_GE(twins, 10);
}

TEST(SavedTrace, ShowsTheProgramsOwnLinesAndNotTheRuntimes) {
  const Trace trace = saved_trace("cold_handshake");
  EXPECT_THAT(
      to_prose(trace, diagnose(trace)),
      testing::AllOf(testing::HasSubstr("\n    from cold_handshake at specimens.cu:107\n    from main"),
                     testing::HasSubstr("kernel waiter(Flags*), from cold_handshake at specimens.cu:106"),
                     testing::Not(testing::HasSubstr("libcudart"))));
}

}  // namespace
}  // namespace headway::diagnosis
