// CUDA across fork, exit and kill.

#include "harness/base/os/os.hpp"
#include "harness/worker/scenario/child.hpp"
#include "harness/worker/scenario/scenario.hpp"

namespace headway {
namespace {

using needs::second_process;

constexpr Seconds timeout_with_role = role_timeout + 20s;

GUARANTEE(process, fresh_executable, "A process that uses CUDA can start another program that does.",
          {.clauses = {"FP-4"}, .needs = {second_process}, .timeout = timeout_with_role}) {
  EXPECT_EQ(kernel_runner.play(), 0);
}

int allocate() {
  void* memory = nullptr;
  return std::min<int>(cudaMalloc(&memory, 1U << 24U), 255);
}

constexpr Need forking{"fork", [] { return os::can_fork(); }};

HAZARD(process, use_after_fork, "A child forked after CUDA has started can allocate device memory.",
       {.clauses = {"PROC-2"},
        .reports = {"fork-after-init"},
        .remedy = "process.fork_before_use",
        .advice = "Fork before the first CUDA call, or have the child exec a fresh program.",
        .needs = {forking, second_process},
        .timeout = 5s}) {
  const PointUnderTest point("cudaMalloc in a forked child", 2s);
  const int error = os::exit_status_of_fork(allocate);
  EXPECT_EQ(error, cudaSuccess) << "from cudaMalloc in the child";
}

const Role early_forker("fork_before_use", [] { return os::exit_status_of_fork(allocate); });

HAZARD(process, fork_before_use, "A child forked before the first CUDA call can allocate device memory.",
       {.clauses = {"PROC-2"},
        .remedy = "process.fresh_executable",
        .advice = "Have the child exec a fresh program.",
        .needs = {forking, second_process},
        .timeout = timeout_with_role}) {
  EXPECT_EQ(early_forker.play(), cudaSuccess) << "from cudaMalloc in the child";
}

const Role late_caller("call_after_main", [] {
  // Registered before CUDA starts, so it runs after CUDA has shut down, as a static object's destructor
  // would.
  std::atexit([] { std::_Exit(std::min<int>(cudaDeviceSynchronize(), 255)); });
  return run_a_kernel();
});

HAZARD(process, call_after_main, "A CUDA call still works in a destructor that runs after main has returned.",
       {.clauses = {"PROC-1"},
        .remedy = "process.fresh_executable",
        .advice = "Release CUDA resources before main returns, not in static destructors.",
        .needs = {second_process},
        .timeout = timeout_with_role}) {
  EXPECT_EQ(late_caller.play(), cudaSuccess) << "from cudaDeviceSynchronize";
}

/// Starts a kernel that only its deadline will end.
void leave_kernel_running() {
  prepare();
  const Stream stream = Stream::legacy();
  const Flag state;
  const Alarm blocked(patience(), rescue);
  stream.launch(kernels::wait_for_flag, deadline(), Flag(), state);
  poll_until([&] { return state.value() != 0; }, {stream}, patience());
  assume(state.value() == static_cast<unsigned>(kernels::WaitState::waiting), "no kernel was left running");
}

const Role early_leaver("exit_with_kernel_running", [] {
  leave_kernel_running();
  Role::mark_time();
  return 0;
});

const Role victim("await_kill_with_kernel_running", []() -> int {
  leave_kernel_running();
  Role::mark_time();
  std::this_thread::sleep_for(role_timeout);
  return 1;
});

void expect_clean_end(Seconds time_to_go) {
  measure("time_to_go", 1000 * time_to_go.count(), "ms");
  // A process that took this long went only because its kernel ran out of time.
  if (time_to_go > 0.9 * std::chrono::nanoseconds(deadline().budget))
    conclude(Outcome::hang, "the end of a process whose kernel was running");
  EXPECT_TRUE(Marker(Stream::legacy()).arrives()) << "in a process that shared the GPU with it";
}

constexpr const char* stop_kernels_first =
    "Release waiting kernels and sync before the process ends; under MPS, never kill a busy client.";

HAZARD(process, exit_with_kernel_running,
       "A process can exit while its kernel is waiting, and the GPU goes on serving others.",
       {.clauses = {"PROC-3"},
        .remedy = "process.fresh_executable",
        .advice = stop_kernels_first,
        .needs = {second_process},
        .risk = Risk::killed_client,
        .timeout = timeout_with_role}) {
  expect_clean_end(early_leaver.time_to_go(Role::AtMark::let_be));
}

HAZARD(process, killed_with_kernel_running,
       "A process can be killed while its kernel is waiting, and the GPU goes on serving others.",
       {.clauses = {"PROC-3"},
        .reports = {"killed-mps-client"},
        .remedy = "process.fresh_executable",
        .advice = stop_kernels_first,
        .needs = {second_process},
        .risk = Risk::killed_client,
        .timeout = timeout_with_role}) {
  expect_clean_end(victim.time_to_go(Role::AtMark::kill));
}

}  // namespace
}  // namespace headway
