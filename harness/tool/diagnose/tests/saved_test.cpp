// Diagnoses of traces that gpu/accept.py saved on an H100 with driver 580.178.04 and CUDA 13.0.

#include <fmt/core.h>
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
  for (const ProcessReport& process : found.processes) {
    for (const RunningReport& kernel : process.running)
      verdict += fmt::format(", {}:{}", kernel.name,
                             kernel.seen == nullptr ? 0 : kernel.seen->crowds.at(0).place.line);
  }
  for (const int rank : found.ranks.odd()) verdict += fmt::format(", rank {}", rank);
  if (found.first_error) verdict += ", " + found.first_error->call;
  for (const Finding& finding : found.findings)
    verdict.append(", ").append(name_of(finding.certainty)).append(" ").append(finding.hazard);
  return verdict;
}

TEST(SavedTrace, NamesTheCause) {
  const std::map<std::string, std::string> verdicts = {
      {"batching-experiment", "no stall, likely submission.launch_then_sleep"},
      {"child_process", "stalled, waiter:49, likely hidden_wait.free"},
      {"cold_handshake", "stalled, waiter:49, likely handshake.cold_setter"},
      {"cublas_stopped", "no stall"},
      {"cupy", "stalled, waiter:0, likely hidden_wait.free"},
      {"data_loader", "no stall"},
      {"eager-experiment", "stalled, proven handshake.cold_setter"},
      {"endless_kernel_then_copy", "stalled, never_converges:311"},
      {"endless_loop_in_large_grid", "stalled, never_converges:311"},
      {"endless_loop_in_pipeline", "stalled, unpack_records:119"},
      {"first_launch", "stalled, waiter:49, likely hidden_wait.first_launch"},
      {"first_matmul_behind_collective", "stalled, wait_for_peer:42, likely hidden_wait.first_launch"},
      {"free_device", "stalled, waiter:49, likely hidden_wait.free"},
      {"free_host", "stalled, waiter:49, likely hidden_wait.free_host"},
      {"free_under_callback_lock", "stalled, likely host_function.lock_held_across_sync"},
      {"full_queue", "stalled, likely queue.depth"},
      {"gate_opened_by_memset", "stalled, likely default_stream.legacy_waits_for_blocking"},
      {"idle_server", "no stall"},
      {"late_load", "stalled, waiter:49, likely hidden_wait.first_launch"},
      {"launch_blocking", "stalled, waiter:49, likely environment.launch_blocking_waiter"},
      {"legacy_stream", "stalled, waiter:49, likely default_stream.legacy_waits_for_blocking"},
      {"lock_across_sync", "stalled, likely host_function.lock_held_across_sync"},
      {"markers", "stalled, unpack_records:0"},
      {"mbarrier_byte_count", "stalled, load_tile:214"},
      {"one_connection", "stalled, waiter:49, likely queue.connections_1"},
      {"oversized_grid", "stalled, grid_barrier:58, likely progress.grid_barrier_one_block_over"},
      {"pageable_download", "stalled, waiter:49, likely hidden_wait.pageable_download"},
      {"pageable_upload", "stalled, waiter:49, likely hidden_wait.pageable_upload"},
      {"query_spoils_capture", "no stall, cuEventQuery"},
      {"rank_stalls_on_host", "stalled, rank 1"},
      {"slow_kernel", "stalled, waiter:49"},
      {"slow_once", "stalled"},
      {"split_block", "stalled, produce_and_meet:292"},
      {"stack_size", "stalled, waiter:49, likely hidden_wait.set_stack_size"},
      {"stale_counter_in_graph", "stalled, reduce_slices:152"},
      {"stuck_beside_a_prober", "stalled, never_converges:311"},
      {"torch", "stalled, at::cuda::spin_kernel:0"},
      {"triton_lock_kept", "stalled, accumulate_rows:54"},
      {"two_host_functions", "stalled, likely host_function.two_at_once"},
      {"uneven_ranks", "stalled, all_reduce:243, rank 1"},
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
  EXPECT_THAT(to_prose(trace, diagnose(trace)),
              testing::AllOf(testing::HasSubstr(
                                 "\n      from cold_handshake at specimens.cu:107\n      from main"),
                             testing::HasSubstr("in stream 1, from cold_handshake at specimens.cu:106"),
                             testing::Not(testing::HasSubstr("libcudart"))));
}

}  // namespace
}  // namespace headway::diagnosis
