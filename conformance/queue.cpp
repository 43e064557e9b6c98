// The finite queues between a host thread and the GPU.

#include <algorithm>

#include "harness/worker/scenario/scenario.hpp"

namespace headway {
namespace {

constexpr unsigned burst = 10'000;

void launch_behind_held_kernel() {
  const Stream stream;
  const Gate gate(stream);
  const Flag flag;
  unsigned returned = 0;
  // Each launch gets the patience anew, so that a slow host is not taken for a full queue.
  while (returned < burst) {
    must_return("a launch into a full queue", [&] {
      for (const unsigned end = returned + 100; returned < end; ++returned) {
        stream.launch(kernels::store, flag, 1U);
        if (!rescued()) continue;
        measure("queue_depth", returned, "launches");
        return;
      }
    });
  }
}

constexpr const char* release_before_burst =
    "Release a waiting kernel before queuing more than a few hundred launches behind it.";

HAZARD(queue, depth, "10,000 launches behind a held kernel all return.",
       {.clauses = {"ENV-3"}, .remedy = "queue.long_burst", .advice = release_before_burst}) {
  launch_behind_held_kernel();
}

HAZARD(queue, scaled_depth,
       "With the launch queues scaled fourfold, 10,000 launches behind a held kernel all return.",
       {.clauses = {"ENV-3"},
        .remedy = "queue.long_burst",
        .advice = release_before_burst,
        .environment = {{"CUDA_SCALE_LAUNCH_QUEUES", "4x"}}}) {
  launch_behind_held_kernel();
}

GUARANTEE(queue, long_burst,
          "10,000 launches with nothing held all run, one by one, also through enlarged queues.",
          {.clauses = {"FP-4", "STREAM-1"},
           .reports = {"scaled-queues-deadlock"},
           .environment = {{"CUDA_SCALE_LAUNCH_QUEUES", "4x"}},
           .timeout = 120s}) {
  const OnDevice<unsigned> counts(2);
  const Stream stream;
  {
    const PointUnderTest point("the burst of launches", 60s);
    for (unsigned launch = 0; launch < burst; ++launch)
      stream.launch(kernels::count_in_order, counts.data(), launch);
  }
  must_finish("the burst", stream);
  EXPECT_EQ(counts.read(), (std::vector{burst, 0U}));
}

/// A kernel that waits for its predecessor holds up its whole connection, so each waiter gets a follower.
void start_waiters_in_twelve_streams() {
  const std::array<Stream, 12> streams;
  const Flag release;
  std::vector<Waiter> waiters;
  must_return("a launch", [&] {
    for (const Stream& stream : streams) {
      waiters.emplace_back(stream, release);
      stream.launch(kernels::store, Flag(), 1U);
    }
  });
  const auto started = [&] {
    for (const Stream& stream : streams) stream.flush();
    return static_cast<std::size_t>(std::ranges::count_if(waiters, &Waiter::started));
  };
  const bool all_started = poll_until([&] { return started() == streams.size(); }, {}, patience());
  measure("streams_that_overlap", static_cast<double>(started()), "streams");
  assume(!spoiled(), "the waiters reached their deadline");
  if (!all_started) conclude(Outcome::hang, "a kernel that shares a connection with a held stream");
  release.set();
}

[[maybe_unused]] const bool connections_declared = [] {
  for (const std::string connections : {"1", "8", "32"}) {
    const bool ample = connections == "32";
    declare(Kind::hazard, "queue.connections_" + connections,
            fmt::format("With CUDA_DEVICE_MAX_CONNECTIONS={}, twelve streams that each hold two kernels all "
                        "start their first.",
                        connections),
            {.clauses = {"ENV-2"},
             .reports = {"eight-streams-overlap"},
             .remedy = ample ? "environment.conforming_program_ends" : "queue.connections_32",
             .advice =
                 ample
                     ? "Declare every dependency with an event, so that nothing needs two streams to overlap."
                     : "Raise CUDA_DEVICE_MAX_CONNECTIONS to the number of busy streams.",
             .environment = {{"CUDA_DEVICE_MAX_CONNECTIONS", connections}}},
            start_waiters_in_twelve_streams);
  }
  return true;
}();

}  // namespace
}  // namespace headway
