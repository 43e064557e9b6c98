// Order within a stream, and the lack of it between streams.

#include "harness/worker/scenario/scenario.hpp"

namespace headway {
namespace {

GUARANTEE(stream, kernel_behind_kernel, "A kernel waits for the one ahead of it in its stream.",
          {.clauses = {"STREAM-1", "FP-5"}}) {
  const Stream stream;
  const Gate gate(stream);
  EXPECT_TRUE(gate.orders(Marker(stream)));
}

GUARANTEE(stream, copy_behind_kernel, "A copy waits for the kernel ahead of it in its stream.",
          {.clauses = {"STREAM-1"}}) {
  const OnDevice<unsigned> one(std::vector{1U});
  const Stream stream;
  const Gate gate(stream);
  const Flag copied;
  CUDA_CHECK(cudaMemcpyAsync(copied.address(), one.data(), one.bytes(), cudaMemcpyDeviceToHost, stream));
  EXPECT_TRUE(gate.orders(Marker(stream, copied)));
}

GUARANTEE(stream, device_sync_covers_threads,
          "A device sync waits for work that another host thread put in its own stream.",
          {.clauses = {"STREAM-6"}}) {
  const Stream stream;
  const auto gate = on_another_thread([&] { return std::make_unique<Gate>(stream); }).get();
  EXPECT_TRUE(gate->blocks("cudaDeviceSynchronize", [] { CUDA_CHECK(cudaDeviceSynchronize()); }));
}

GUARANTEE(stream, query_until_done,
          "A query says not ready while work remains, which is no error, and success afterwards.",
          {.clauses = {"STREAM-7"}}) {
  const Stream stream;
  const Gate gate(stream);
  const Marker marker(stream);
  const bool idle_while_held = stream.idle();
  gate.assume_shut();

  EXPECT_FALSE(idle_while_held);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  gate.open();
  EXPECT_TRUE(marker.arrives());
}

GUARANTEE(stream, destroyed_while_busy, "Work still runs after its stream has been destroyed.",
          {.clauses = {"STREAM-8"}}) {
  const Stream follower;
  const Event end;
  const Flag ran;
  std::optional<Stream> stream(std::in_place);
  const Gate gate(*stream);
  stream->launch(kernels::store, ran, 1U);
  end.record(*stream);
  follower.wait(end);
  stream.reset();

  EXPECT_TRUE(gate.orders(Marker(follower, ran)));
}

HAZARD(stream, launch_order_across_streams,
       "Kernels in two streams keep the order in which they were launched.",
       {.clauses = {"STREAM-10"},
        .remedy = "event.wait_holds_later_work",
        .advice = "Record an event after the first kernel, and wait for it ahead of the second."}) {
  const Stream first;
  const Stream second;
  const Gate gate(first);
  EXPECT_TRUE(gate.orders(Marker(second)));
}

HAZARD(stream, priority_as_order, "Low-priority work waits for earlier high-priority work.",
       {.clauses = {"STREAM-9"},
        .remedy = "event.wait_holds_later_work",
        .advice = "Use an event for order; a priority only says whose blocks are scheduled first."}) {
  int lowest = 0;
  int highest = 0;
  CUDA_CHECK(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
  measure("priority_levels", lowest - highest + 1, "levels");
  const Stream urgent = Stream::with_priority(highest);
  const Stream idle = Stream::with_priority(lowest);
  const Gate gate(urgent);
  EXPECT_TRUE(gate.orders(Marker(idle)));
}

}  // namespace
}  // namespace headway
