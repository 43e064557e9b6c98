// Kernels launched by kernels.

#include <algorithm>

#include "harness/worker/scenario/scenario.hpp"
#include "kernels/children.hpp"

namespace headway {
namespace {

using kernels::ChildOrder;
using needs::child_launches;
using needs::linked_kernels;

void check_on_device(const Flag& error) {
  check(static_cast<cudaError_t>(error.value()), "a device-side call");
}

void expect_consumers_see_products(ChildOrder order, unsigned parent_threads = 1) {
  const OnDevice<unsigned> produced(parent_threads);
  const OnDevice<unsigned> consumed(parent_threads);
  const Flag error;
  const Stream stream;
  stream.launch({.threads = parent_threads}, kernels::produce_then_consume, deadline(), order,
                produced.data(), consumed.data(), error);
  if (order == ChildOrder::parent_waits) {
    must_happen("the parent, waiting for its child", [&] { return stream.idle(); }, {});
  }
  must_finish("the parent grid", stream);
  check_on_device(error);

  const auto early_consumers = parent_threads - std::ranges::count(consumed.read(), kernels::produced_value);
  EXPECT_EQ(early_consumers, 0);
}

void expect_recursion_reaches(unsigned depth) {
  const Flag reached;
  const Flag error;
  const Stream stream;
  stream.launch(kernels::recurse, deadline(), 1, depth, reached, error);
  must_finish("the outermost grid", stream);

  measure("depth_reached", reached.value(), "levels");
  check_on_device(error);
  EXPECT_EQ(reached.value(), depth);
}

unsigned set_pending_launch_limit(std::size_t limit) {
  CUDA_CHECK(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, limit));
  CUDA_CHECK(cudaDeviceGetLimit(&limit, cudaLimitDevRuntimePendingLaunchCount));
  return static_cast<unsigned>(limit);
}

kernels::LaunchTally launch_pending_children(unsigned children, const Flag& error) {
  const OnDevice<kernels::LaunchTally> tally;
  const Stream stream;
  stream.launch(kernels::launch_many, deadline(), children, tally.data(), error);
  must_finish("the parent grid", stream);
  return tally.read().front();
}

GUARANTEE(dynamic_parallelism, null_stream, "Children launched into a block's NULL stream run in order.",
          {.clauses = {"CDP-5", "CDP-1"}, .needs = {child_launches, linked_kernels}}) {
  expect_consumers_see_products(ChildOrder::null_stream);
}

HAZARD(dynamic_parallelism, separate_streams,
       "Children launched into two created streams keep their launch order.",
       {.clauses = {"CDP-6"},
        .reports = {"children-lose-order"},
        .remedy = "dynamic_parallelism.null_stream",
        .advice = "Launch dependent children into one stream, or order their streams with an event.",
        .needs = {child_launches, linked_kernels}}) {
  expect_consumers_see_products(ChildOrder::separate_streams);
}

GUARANTEE(dynamic_parallelism, event_between_streams,
          "A device-side event orders children in two created streams.",
          {.clauses = {"CDP-7"}, .needs = {child_launches, linked_kernels}}) {
  expect_consumers_see_products(ChildOrder::separate_streams_with_event);
}

GUARANTEE(dynamic_parallelism, tail_launch,
          "A tail launch starts only after its parent's other children have ended.",
          {.clauses = {"CDP-10"}, .needs = {child_launches, linked_kernels}}) {
  expect_consumers_see_products(ChildOrder::consumer_as_tail);
}

HAZARD(dynamic_parallelism, stream_per_launch,
       "Children keep their order when every thread makes and destroys a stream for each.",
       {.clauses = {"CDP-6"},
        .reports = {"children-lose-order"},
        .remedy = "dynamic_parallelism.stream_per_thread",
        .advice = "Give each thread one stream for all of its dependent children; destroying a stream does "
                  "not wait for it.",
        .needs = {child_launches, linked_kernels}}) {
  expect_consumers_see_products(ChildOrder::separate_streams, 32);
}

GUARANTEE(dynamic_parallelism, stream_per_thread,
          "A thread's own stream runs its children in order, though it is destroyed at once.",
          {.clauses = {"CDP-7"}, .needs = {child_launches, linked_kernels}}) {
  expect_consumers_see_products(ChildOrder::one_created_stream, 32);
}

GUARANTEE(dynamic_parallelism, shallow_recursion, "A grid ends only after 16 levels of descendants have.",
          {.clauses = {"CDP-1"}, .needs = {child_launches, linked_kernels}}) {
  expect_recursion_reaches(16);
}

HAZARD(dynamic_parallelism, deep_recursion,
       "Launches nest 200 deep, far past the limit of 24 that CUDA once stated.",
       {.clauses = {"CDP-14"},
        .reports = {"children-lose-order"},
        .remedy = "dynamic_parallelism.shallow_recursion",
        .advice = "Nest at most 24 deep, and check cudaGetLastError after each device-side launch.",
        .needs = {child_launches, linked_kernels}}) {
  expect_recursion_reaches(200);
}

GUARANTEE(dynamic_parallelism, pending_launch_limit,
          "Launches past the pending limit fail with an error, and every accepted one runs.",
          {.clauses = {"CDP-13"},
           .reports = {"children-never-run"},
           .needs = {child_launches, linked_kernels}}) {
  const unsigned limit = set_pending_launch_limit(2048);
  const Flag error;
  const kernels::LaunchTally tally = launch_pending_children(2 * limit, error);

  measure("accepted", tally.accepted, "launches");
  measure("refusal", error.value(), "error code");
  EXPECT_EQ(tally.ran, tally.accepted);
  EXPECT_LE(tally.accepted, limit);
  EXPECT_GE(tally.accepted, limit / 2);
  EXPECT_TRUE(error.value() == cudaErrorLaunchPendingCountExceeded ||
              error.value() == cudaErrorLaunchOutOfResources)
      << error.value();
}

GUARANTEE(dynamic_parallelism, raised_launch_limit,
          "With the pending limit raised, more launches than the default allows all run.",
          {.clauses = {"CDP-13"}, .needs = {child_launches, linked_kernels}}) {
  constexpr unsigned children = 4096;
  assume(set_pending_launch_limit(2UL * children) > children, "the limit could not be raised");
  const Flag error;
  const kernels::LaunchTally tally = launch_pending_children(children, error);

  check_on_device(error);
  EXPECT_EQ(tally.ran, children);
}

GUARANTEE(dynamic_parallelism, child_sees_block_writes,
          "A child sees what its parent's block wrote ahead of a barrier and the launch.",
          {.clauses = {"CDP-2"}, .needs = {child_launches, linked_kernels}}) {
  expect_consumers_see_products(ChildOrder::parent_block_produces, 64);
}

constexpr const char* read_in_tail = "Move whatever needs a child's results into a tail launch.";

HAZARD(dynamic_parallelism, parent_reads_result,
       "A parent sees its child's result straight after launching it.",
       {.clauses = {"CDP-3"},
        .remedy = "dynamic_parallelism.tail_launch",
        .advice = read_in_tail,
        .needs = {child_launches, linked_kernels}}) {
  expect_consumers_see_products(ChildOrder::parent_consumes);
}

HAZARD(dynamic_parallelism, parent_waits_for_child, "A child runs while its parent spins waiting for it.",
       {.clauses = {"CDP-4"},
        .remedy = "dynamic_parallelism.tail_launch",
        .advice = read_in_tail,
        .needs = {child_launches, linked_kernels}}) {
  expect_consumers_see_products(ChildOrder::parent_waits);
}

HAZARD(dynamic_parallelism, created_after_null_stream,
       "A created stream waits for the block's NULL stream, as it would on the host.",
       {.clauses = {"CDP-6"},
        .remedy = "dynamic_parallelism.null_stream",
        .advice = "On the device the NULL stream orders only itself, so put both children into it.",
        .needs = {child_launches, linked_kernels}}) {
  expect_consumers_see_products(ChildOrder::null_then_created);
}

GUARANTEE(dynamic_parallelism, fire_and_forget_before_tail,
          "A fire-and-forget child ends before its parent's tail launch starts.",
          {.clauses = {"CDP-9"}, .needs = {child_launches, linked_kernels}}) {
  expect_consumers_see_products(ChildOrder::fire_and_forget_then_tail);
}

GUARANTEE(dynamic_parallelism, tail_after_later_child,
          "A tail launch waits even for a child that was launched after it.",
          {.clauses = {"CDP-10"}, .needs = {child_launches, linked_kernels}}) {
  expect_consumers_see_products(ChildOrder::tail_launched_first);
}

GUARANTEE(dynamic_parallelism, tails_in_turn,
          "A second tail launch waits for the first and all its descendants.",
          {.clauses = {"CDP-11"}, .needs = {child_launches, linked_kernels}}) {
  expect_consumers_see_products(ChildOrder::two_tails);
}

std::vector<unsigned> codes_from(const kernels::Kernel<unsigned*>& kernel, unsigned threads,
                                 std::size_t count) {
  const OnDevice<unsigned> codes(count);
  const Stream stream;
  stream.launch({.threads = threads}, kernel, codes.data());
  must_finish(kernel.name, stream);
  return codes.read();
}

GUARANTEE(dynamic_parallelism, no_events_in_special_streams,
          "The tail and fire-and-forget streams refuse event records and waits.",
          {.clauses = {"CDP-12"}, .needs = {child_launches, linked_kernels}}) {
  EXPECT_EQ(codes_from(kernels::events_in_special_streams, 1, 4),
            std::vector<unsigned>(4, cudaErrorInvalidValue));
}

GUARANTEE(dynamic_parallelism, last_error_per_thread,
          "A failed launch is the last error of its own thread alone, until that reads it.",
          {.clauses = {"CDP-17"}, .needs = {child_launches, linked_kernels}}) {
  const std::vector<unsigned> codes = codes_from(kernels::last_error_by_thread, 2, 3);
  EXPECT_EQ(codes[0], cudaSuccess) << "in the other thread";
  EXPECT_NE(codes[1], cudaSuccess) << "in the launching thread";
  EXPECT_EQ(codes[2], cudaSuccess) << "once read";
}

GUARANTEE(dynamic_parallelism, child_fault_reaches_host,
          "An assert that fails in a child is reported to the host.",
          {.clauses = {"CDP-17"}, .needs = {child_launches, linked_kernels}, .risk = Risk::gpu_fault}) {
  const Stream stream;
  EXPECT_EQ(fault_of(stream, stream.try_launch({}, kernels::launch_asserting_child)), cudaErrorAssert);
}

}  // namespace
}  // namespace headway
