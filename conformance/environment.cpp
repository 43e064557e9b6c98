// Variables that change how CUDA behaves.

#include "harness/base/os/os.hpp"
#include "harness/worker/scenario/child.hpp"
#include "harness/worker/scenario/graph.hpp"
#include "harness/worker/scenario/scenario.hpp"

namespace headway {
namespace {

GUARANTEE(environment, launch_blocking,
          "Under CUDA_LAUNCH_BLOCKING=1 a launch returns only after its kernel has ended.",
          {.clauses = {"ENV-1"}, .environment = {{"CUDA_LAUNCH_BLOCKING", "1"}}}) {
  const Stream stream;
  const Flag done;
  stream.launch(kernels::work_for, deadline(), nanoseconds(2 * settling_time()), done);
  EXPECT_EQ(done.value(), 1U);
}

HAZARD(environment, launch_blocking_waiter,
       "Under CUDA_LAUNCH_BLOCKING=1 a thread can still launch a kernel and then release it.",
       {.clauses = {"IMPL-1", "ENV-1"},
        .reports = {"launch-blocking-hangs"},
        .remedy = "hidden_wait.launch",
        .advice = "Leave CUDA_LAUNCH_BLOCKING unset for any program whose kernels wait for later work.",
        .environment = {{"CUDA_LAUNCH_BLOCKING", "1"}}}) {
  const Stream stream;
  const Flag flag;
  must_return("the launch of the waiter", [&] { const Waiter waiter(stream, flag); });
  flag.set();
}

GUARANTEE(environment, conforming_program_ends,
          "A program that declares all its dependencies ends with one connection and synchronous launches.",
          {.clauses = {"FP-6"},
           .environment = {{"CUDA_DEVICE_MAX_CONNECTIONS", "1"}, {"CUDA_LAUNCH_BLOCKING", "1"}}}) {
  const std::array<Stream, 12> streams;
  const std::array<Flag, streams.size() + 1> batons;
  batons.front().set();
  for (std::size_t leg = 0; leg < streams.size(); ++leg) {
    if (leg > 0) order(streams.at(leg - 1), streams.at(leg));
    const Waiter waiter(streams.at(leg), batons.at(leg));
    streams.at(leg).launch(kernels::copy, batons.at(leg), batons.at(leg + 1));
  }
  must_finish_in_time("the relay", streams.back());
  EXPECT_EQ(batons.back().value(), 1U);
}

const Role device_counter("count_devices", [] {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaErrorNoDevice) check(status, "cudaGetDeviceCount");
  return 100 + (status == cudaSuccess ? count : 0);
});

GUARANTEE(
    environment, visible_devices,
    "CUDA_VISIBLE_DEVICES shows the GPUs that it lists, up to the first invalid entry; empty, it hides all.",
    {.clauses = {"ENV-4"}, .reports = {"device-query-never-returns"}, .timeout = 4 * role_timeout}) {
  const std::string visible = os::environment_variable("CUDA_VISIBLE_DEVICES").value_or("0");
  const std::string ours = visible.substr(0, visible.find(','));
  const auto count_with = [](const std::string& list) {
    return device_counter.play({{"CUDA_VISIBLE_DEVICES", list}}) - 100;
  };
  EXPECT_EQ(count_with(ours), 1);
  if (!needs::on_windows()) {  // where an empty variable is an unset one
    EXPECT_EQ(count_with(""), 0);
  }
  EXPECT_EQ(count_with("-1," + ours), 0);
}

}  // namespace
}  // namespace headway
