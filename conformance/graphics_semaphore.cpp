// The order between CUDA and Vulkan through external semaphores. Each chain of waits starts at a gate or at a
// bounded kernel and is issued from there on, signal before wait, so whatever ends that ends them all.

#include <algorithm>
#include <list>

#include "harness/worker/graphics/semaphore.hpp"
#include "harness/worker/graphics/under_test.hpp"
#include "harness/worker/scenario/scenario.hpp"

namespace headway {
namespace {

using graphics::Client;
using graphics::SemaphoreKind;
using graphics::SharedSemaphore;

struct SemaphoreRound {
  std::uint64_t signalled;
  std::uint64_t awaited;
};

/// A later round shows that the signal before it is spent, and the last that a timeline may pass its value.
constexpr auto semaphore_rounds = std::to_array<SemaphoreRound>({{1, 1}, {2, 2}, {5, 4}});

void finish_released_frame(const Stream& signalling, const Client& client) {
  must_finish("CUDA's signal", signalling);
  const PointUnderTest point("the frame, with its semaphore signalled", patience());
  client.finish();
}

void expect_frame_waits_for_stream(SemaphoreKind kind) {
  const auto client = graphics::vulkan_client();
  const SharedSemaphore computed(*client, kind);
  const OnDevice<unsigned> one(std::vector{1U});
  const Stream stream;
  for (const auto [signalled, awaited] : semaphore_rounds) {
    const Gate gate(stream);
    const auto frame_finished = [&] { return client->finished(); };
    // The client has one queue, so the control goes first.
    const auto start = Clock::now();
    client->submit();
    assume(poll_until(frame_finished, {stream}, patience()),
           "an unordered frame did not finish either while the gate was shut");
    const Seconds ample = std::max(settling_time(), 4 * since(start));

    // The first signal stands behind a kernel, and the others behind a copy, which has another engine.
    const Flag copied;
    const bool copies = signalled != semaphore_rounds.front().signalled;
    if (copies)
      CUDA_CHECK(cudaMemcpyAsync(copied.address(), one.data(), one.bytes(), cudaMemcpyDeviceToHost, stream));
    computed.signal_in(stream, signalled);
    client->begin_next_frame_after(computed.at(awaited));
    client->submit();
    const bool early = poll_until(frame_finished, {stream}, ample);
    gate.assume_shut();
    ASSERT_FALSE(early) << "the frame finished while the gate was shut, awaiting " << awaited;
    gate.open();
    if (copies && poll_until(frame_finished, {stream}, patience())) {
      ASSERT_EQ(copied.value(), 1U) << "the frame finished ahead of the copy, awaiting " << awaited;
    }
    finish_released_frame(stream, *client);
  }
}

/// A signal from the host could hold the frame too, but Vulkan forbids a wait for a binary semaphore whose
/// own signal depends on one that has not been issued.
void expect_stream_waits_for_frame(SemaphoreKind kind) {
  const auto client = graphics::vulkan_client();
  const SharedSemaphore computed(*client, kind);
  const SharedSemaphore drawn(*client, kind);
  const Stream before;
  const Stream after;
  for (const auto [signalled, awaited] : semaphore_rounds) {
    const Gate gate(before);
    computed.signal_in(before, signalled);
    client->begin_next_frame_after(computed.at(signalled));
    client->end_next_frame_with(drawn.at(signalled));
    client->submit();
    drawn.wait_in(after, awaited);
    const Marker marker(after);

    ASSERT_TRUE(gate.holds_back(marker)) << "awaiting " << awaited;
    gate.open();
    finish_released_frame(before, *client);
    ASSERT_TRUE(marker.arrives());
  }
}

GUARANTEE(graphics, binary_cuda_to_vulkan,
          "A frame of Vulkan waits for a stream's earlier work, each time a binary semaphore is used.",
          {.clauses = {"EXTSEM-1"}}) {
  expect_frame_waits_for_stream(SemaphoreKind::binary);
}

GUARANTEE(graphics, timeline_cuda_to_vulkan,
          "A frame of Vulkan waits for a stream's earlier work, at each value of a timeline semaphore.",
          {.clauses = {"EXTSEM-1"}}) {
  expect_frame_waits_for_stream(SemaphoreKind::timeline);
}

GUARANTEE(graphics, binary_vulkan_to_cuda,
          "A stream waits for a frame of Vulkan, each time a binary semaphore is used.",
          {.clauses = {"EXTSEM-2", "EXTSEM-1"}}) {
  expect_stream_waits_for_frame(SemaphoreKind::binary);
}

GUARANTEE(graphics, timeline_vulkan_to_cuda,
          "A stream waits for a frame of Vulkan, at each value of a timeline semaphore.",
          {.clauses = {"EXTSEM-3", "EXTSEM-1"}}) {
  expect_stream_waits_for_frame(SemaphoreKind::timeline);
}

/// A signal can be early by too little for a gate to show, so this races a reader against the memset. The
/// second waiting stream and the timed record are what shrinking left of a program that failed on driver 580.
/// Some sets of streams never show the fault.
class MemsetRace {
 public:
  explicit MemsetRace(graphics::VulkanClient& client)
      : aside_(client, SemaphoreKind::timeline),
        started_(client, SemaphoreKind::timeline),
        filled_(client, SemaphoreKind::timeline) {}

  /// Returns in how many rounds the reader saw an earlier one's value.
  unsigned on_new_streams() {
    const auto& [bystander, filling, reading, holding] = streams_.emplace_back();
    unsigned stale = 0;
    for (int left = 50; left > 0 && !is_over(); --left) {
      const auto value = static_cast<std::uint8_t>(++rounds_);
      holding.launch(kernels::work_for, bound_, nanoseconds(200us), held_);
      aside_.signal_in(holding, rounds_);
      aside_.wait_in(bystander, rounds_);
      started_.signal_in(holding, rounds_);
      started_.wait_in(filling, rounds_);
      CUDA_CHECK(cudaMemsetAsync(words_.data(), value, words_.bytes(), filling));
      timed_.record(holding);
      filled_.signal_in(filling, rounds_);
      filled_.wait_in(reading, rounds_);
      reading.launch(kernels::copy, words_.data() + words_.size() - 1, seen_);
      if (held_.value() < rounds_) ++races_;
      const PointUnderTest point("the streams of a round", patience(), Rescue::impossible);
      for (const Stream* stream : {&holding, &bystander, &filling, &reading}) stream->finish();
      if (seen_.value() != 0x01010101U * value) ++stale;
    }
    return stale;
  }

  [[nodiscard]] bool has_raced_enough() const { return races_ >= 100; }
  /// A loaded host gets longer.
  [[nodiscard]] bool is_over() const { return since(start_) >= (has_raced_enough() ? 1500ms : 4500ms); }
  [[nodiscard]] unsigned rounds() const { return rounds_; }
  /// The rounds whose reader was submitted while the memset was still held.
  [[nodiscard]] unsigned races() const { return races_; }

 private:
  struct Streams {
    Stream bystander;
    Stream filling;
    Stream reading;
    Stream holding{Stream::with_priority(-2)};
  };

  std::list<Streams> streams_;  ///< Kept, so that the next set gets other queues of the GPU.
  SharedSemaphore aside_;
  SharedSemaphore started_;
  SharedSemaphore filled_;
  OnDevice<unsigned> words_{1024};
  Event timed_ = Event::timed();
  Flag held_;
  Flag seen_;
  kernels::Deadline bound_ = separate_deadline(10s);
  Clock::time_point start_ = Clock::now();
  unsigned rounds_ = 0;
  unsigned races_ = 0;
};

GUARANTEE(graphics, signal_follows_memset,
          "A semaphore is signalled only once a small memset ahead of the signal has ended.",
          {.clauses = {"EXTSEM-1", "EXTSEM-3"}}) {
  const auto client = graphics::vulkan_client();
  MemsetRace race(*client);
  unsigned stale = 0;
  while (!race.is_over()) stale += race.on_new_streams();
  measure("rounds", race.rounds(), "per run");
  measure("stale_reads", stale, "per run");
  measure("races", race.races(), "per run");
  ASSERT_EQ(stale, 0U) << "a kernel behind the wait ran ahead of the memset";
  assume(race.has_raced_enough(), "too few readers were submitted while the memset was still pending");
}

// There is no binary form, since nothing could rescue its wait.
HAZARD(graphics, timeline_wait_before_signal,
       "A stream's wait for a timeline semaphore is released by a frame that is submitted later.",
       {.clauses = {"EXTSEM-4"},
        .remedy = "graphics.timeline_vulkan_to_cuda",
        .advice = "Submit the Vulkan work that signals before you enqueue CUDA's wait."}) {
  const auto client = graphics::vulkan_client();
  const SharedSemaphore drawn(*client, SemaphoreKind::timeline);
  const Stream stream;
  const graphics::TimelineRescue last_resort(*client, drawn.at(1));
  std::optional<Marker> marker;
  must_return("the wait, or the launch behind it", [&] {
    drawn.wait_in(stream, 1);
    marker.emplace(stream);
  });
  const auto marker_ran = [&] { return marker->has_run(); };
  ASSERT_FALSE(poll_until(marker_ran, {stream}, settling_time())) << "it ran before any signal";

  client->end_next_frame_with(drawn.at(2));  // a rescue's value has to be below any that is pending
  must_return("the submission of the frame", [&] { client->submit(); });
  must_happen("the kernel behind the wait", marker_ran, {stream});
  client->finish();
}

}  // namespace
}  // namespace headway
