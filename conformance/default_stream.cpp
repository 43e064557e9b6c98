// The order that the default stream gives for free, and the two ways to lose it.

#include "harness/worker/scenario/graph.hpp"
#include "harness/worker/scenario/scenario.hpp"

namespace headway {
namespace {

void expect_ordered(const Stream& first, const Stream& second) {
  const Gate gate(first);
  EXPECT_TRUE(gate.orders(Marker(second)));
}

void expect_per_thread_zero_follows(const Stream& first) {
  const Gate gate(first);
  const Flag ran;
  CUDA_CHECK(kernels::store_in_per_thread_stream_zero(ran, 1));
  EXPECT_TRUE(gate.orders(Marker(Stream::per_thread(), ran)));
}

GUARANTEE(default_stream, legacy_waits_for_blocking,
          "Legacy-stream work waits for earlier work in a blocking stream.", {.clauses = {"STREAM-2"}}) {
  expect_ordered(Stream::blocking(), Stream::legacy());
}

GUARANTEE(default_stream, blocking_waits_for_legacy,
          "Work in a blocking stream waits for earlier legacy-stream work.", {.clauses = {"STREAM-2"}}) {
  expect_ordered(Stream::legacy(), Stream::blocking());
}

HAZARD(default_stream, non_blocking_after_legacy,
       "Work in a non-blocking stream stays behind earlier legacy-stream work.",
       {.clauses = {"STREAM-3"},
        .remedy = "default_stream.blocking_waits_for_legacy",
        .advice = "Create the stream without cudaStreamNonBlocking, or order the work with an event."}) {
  expect_ordered(Stream::legacy(), Stream());
}

GUARANTEE(default_stream, per_thread_waits_for_legacy,
          "Compiled per-thread, stream 0 still waits for earlier legacy-stream work.",
          {.clauses = {"STREAM-4", "STREAM-5"}}) {
  expect_per_thread_zero_follows(Stream::legacy());
}

HAZARD(default_stream, per_thread_after_blocking,
       "Compiled per-thread, stream 0 stays behind earlier work in a blocking stream.",
       {.clauses = {"STREAM-10", "STREAM-5"},
        .reports = {"children-lose-order"},
        .remedy = "default_stream.legacy_waits_for_blocking",
        .advice = "Name cudaStreamLegacy where its order is needed, or order the work with an event."}) {
  expect_per_thread_zero_follows(Stream::blocking());
}

GUARANTEE(default_stream, legacy_waits_for_per_thread,
          "Legacy-stream work waits for earlier work in a per-thread stream.", {.clauses = {"STREAM-4"}}) {
  expect_ordered(Stream::per_thread(), Stream::legacy());
}

GUARANTEE(default_stream, event_wait_counts_as_work,
          "An event wait in the legacy stream holds later work in every blocking stream.",
          {.clauses = {"STREAM-2"}}) {
  const Stream held;
  const Stream blocking = Stream::blocking();
  const Gate gate(held);
  order(held, Stream::legacy());
  EXPECT_TRUE(gate.orders(Marker(blocking)));
}

GUARANTEE(default_stream, legacy_separates_streams,
          "A legacy-stream launch between two blocking streams' kernels keeps them apart.",
          {.clauses = {"IMPL-2"}}) {
  const Stream first = Stream::blocking();
  const Stream second = Stream::blocking();
  const Gate gate(first);
  const Marker between(Stream::legacy());
  EXPECT_TRUE(gate.orders(Marker(second)));
}

GUARANTEE(default_stream, zero_is_per_thread,
          "Compiled per-thread, stream 0 is cudaStreamPerThread: capturing one captures the other.",
          {.clauses = {"STREAM-5"}}) {
  const Stream stream = Stream::per_thread();
  const Flag ran;
  const Graph graph(stream, [&] { CUDA_CHECK(kernels::store_in_per_thread_stream_zero(ran, 1)); });
  Stream::legacy().finish();
  EXPECT_EQ(ran.value(), 0U);
  graph.launch(stream);
  EXPECT_TRUE(Marker(stream, ran).arrives());
}

}  // namespace
}  // namespace headway
