// When launched work reaches the GPU.

#include "harness/worker/scenario/scenario.hpp"

namespace headway {
namespace {

constexpr const char* keep_querying =
    "Call cudaStreamQuery in each turn of the wait; nothing else promises that the work starts.";

HAZARD(submission, launch_then_sleep, "A kernel starts although the host makes no further CUDA call.",
       {.clauses = {"FP-13"},
        .reports = {"sleep-blocks-streams"},
        .remedy = "submission.launch_then_poll",
        .advice = keep_querying}) {
  const Stream stream;
  const Marker marker(stream);
  must_happen_unaided("the kernel", [&] { return marker.has_run(); }, {stream});
}

HAZARD(submission, launch_then_one_query, "A single cudaStreamQuery is enough to get a kernel started.",
       {.clauses = {"FP-14"}, .remedy = "submission.launch_then_poll", .advice = keep_querying}) {
  const Stream stream;
  const Marker marker(stream);
  stream.flush();
  must_happen_unaided("the kernel", [&] { return marker.has_run(); }, {stream});
}

GUARANTEE(submission, launch_then_poll, "A kernel runs while the host keeps querying its stream.",
          {.clauses = {"FP-15", "FP-4"}}) {
  const Stream stream;
  const Marker marker(stream);
  EXPECT_TRUE(marker.arrives());
  measure("time_to_start", 1e6 * control_time().count(), "us");
}

HAZARD(submission, ping_pong_then_sleep,
       "Round after round, the host and a new kernel answer each other with no call but the launch.",
       {.clauses = {"FP-13"},
        .reports = {"second-round-locks"},
        .remedy = "submission.ping_pong_then_poll",
        .advice = keep_querying}) {
  const Stream stream;
  for (int round = 1; round <= 2; ++round) {
    const Flag answer;
    std::optional<Waiter> waiter;
    must_return("the launch", [&] { waiter.emplace(stream, answer); });
    must_happen_unaided(fmt::format("the kernel of round {}", round), [&] { return waiter->started(); },
                        {stream});
    answer.set();
  }
}

GUARANTEE(submission, ping_pong_then_poll, "The same exchange goes on while the host keeps querying.",
          {.clauses = {"FP-15"}}) {
  const Stream stream;
  for (int round = 1; round <= 2; ++round) {
    const Gate kernel(stream);
    kernel.open();
    EXPECT_TRUE(Marker(stream).arrives()) << "in round " << round;
  }
}

/// Six rounds of a 100 MB upload and a kernel that reports the upload's last word, over two streams.
class Pipeline {
 public:
  void enqueue(unsigned last_word) {
    source_.values().back() = last_word;
    for (std::size_t round = 0; round < reports_.size(); ++round) {
      const Stream& stream = streams.at(round % 2);
      unsigned* buffer = buffers_.at(round % 2).data();
      CUDA_CHECK(cudaMemcpyAsync(buffer, source_.data(), source_.bytes(), cudaMemcpyHostToDevice, stream));
      stream.launch(kernels::copy, buffer + words - 1, reports_.at(round));
    }
  }

  void finish() const {
    for (const Stream& stream : streams) must_finish("the pipeline", stream);
  }

  [[nodiscard]] bool delivered() const {
    return std::ranges::all_of(reports_,
                               [&](const Flag& report) { return report.value() == source_.values().back(); });
  }

  std::array<Stream, 2> streams;

 private:
  static constexpr std::size_t words = 100'000'000 / sizeof(unsigned);

  Pinned<unsigned> source_{words};
  std::array<OnDevice<unsigned>, 2> buffers_{OnDevice<unsigned>(words), OnDevice<unsigned>(words)};
  std::array<Flag, 6> reports_;
};

/// Returns how long it took.
Seconds poll_through(Pipeline& pipeline) {
  const auto start = Clock::now();
  pipeline.enqueue(1);
  pipeline.finish();
  EXPECT_TRUE(pipeline.delivered());
  return since(start);
}

GUARANTEE(submission, pipeline_then_poll,
          "Uploads and kernels in two streams all run, in order, while the host queries.",
          {.clauses = {"FP-15", "STREAM-1"}}) {
  Pipeline pipeline;
  measure("pipeline_time", 1000 * poll_through(pipeline).count(), "ms");
}

HAZARD(submission, pipeline_then_sleep, "Uploads and kernels in two streams all run while the host sleeps.",
       {.clauses = {"FP-13"},
        .reports = {"sleep-blocks-streams", "idle-until-sync"},
        .remedy = "submission.pipeline_then_poll",
        .advice = keep_querying}) {
  Pipeline pipeline;
  const Seconds polled = poll_through(pipeline);
  pipeline.enqueue(2);
  must_happen_unaided(
      "the pipeline", [&] { return pipeline.delivered(); }, {pipeline.streams[0], pipeline.streams[1]},
      3 * polled);
}

/// One of the two calls that wait for a stream's work and, as documented, for nothing else.
struct Sync {
  const char* call;
  void (*wait)(const Stream&, const Event&);
};

constexpr Sync stream_sync{"cudaStreamSynchronize", [](const Stream& stream, const Event&) {
                             CUDA_CHECK(cudaStreamSynchronize(stream));
                           }};
constexpr Sync event_sync{"cudaEventSynchronize",
                          [](const Stream&, const Event& event) { CUDA_CHECK(cudaEventSynchronize(event)); }};

void sync_beside_held_stream(const Sync& sync) {
  const Stream held;
  const Stream other;
  const Event event;
  const Gate gate(held);
  must_return(sync.call, [&] {
    const Marker marker(other);
    event.record(other);
    sync.wait(other, event);
    EXPECT_TRUE(marker.has_run());
  });
}

void sync_until_release(const Sync& sync) {
  const Stream stream;
  const Event event;
  const Gate gate(stream);
  const Marker marker(stream);
  event.record(stream);

  EXPECT_TRUE(gate.blocks(sync.call, [&] { sync.wait(stream, event); }));
  EXPECT_TRUE(marker.has_run());
}

constexpr const char* release_from_elsewhere =
    "Release waiting kernels before any sync, or from another thread.";

HAZARD(submission, stream_sync_beside_held_stream,
       "A sync on one stream returns while another stream is held.",
       {.clauses = {"IMPL-1", "STREAM-10"},
        .reports = {"sleep-blocks-streams"},
        .remedy = "submission.stream_sync_until_release",
        .advice = release_from_elsewhere}) {
  sync_beside_held_stream(stream_sync);
}

HAZARD(submission, event_sync_beside_held_stream,
       "A sync on one stream's event returns while another stream is held.",
       {.clauses = {"IMPL-1", "STREAM-10"},
        .remedy = "submission.event_sync_until_release",
        .advice = release_from_elsewhere}) {
  sync_beside_held_stream(event_sync);
}

GUARANTEE(submission, stream_sync_until_release,
          "A sync on a held stream returns once another thread releases it, and no sooner.",
          {.clauses = {"STREAM-6"}}) {
  sync_until_release(stream_sync);
}

GUARANTEE(submission, event_sync_until_release,
          "A sync on a held stream's event returns once another thread releases it, and no sooner.",
          {.clauses = {"EVENT-1"}}) {
  sync_until_release(event_sync);
}

}  // namespace
}  // namespace headway
