// The order between CUDA and Vulkan through external semaphores. Each chain of waits starts at a gate or at a
// bounded kernel and is issued from there on, signal before wait, so whatever ends that ends them all.

#include <algorithm>
#include <span>

#include "harness/base/support/dice.hpp"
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

/// A signal can be early by too little for a gate to show, so this races a reader against a write of one
/// word.
class WriteRace {
 public:
  /// Enqueues the write of a word whose bytes are all the given one.
  using Write = std::function<void(unsigned* word, std::uint8_t byte, const Stream&)>;

  WriteRace(graphics::VulkanClient& client, Write write)
      : write_(std::move(write)),
        early_(client, SemaphoreKind::timeline),
        late_(client, SemaphoreKind::timeline),
        written_(client, SemaphoreKind::timeline) {}

  void expect_no_stale_read() {
    std::array<const Stream*, pool_size> streams{};
    std::ranges::transform(pool_, streams.begin(), [](const Stream& stream) { return &stream; });
    Dice dice(1);
    // Which streams share a queue of the GPU matters, and a loaded host needs longer.
    for (const auto start = Clock::now(); since(start) < (races_ >= enough_races ? 750ms : 4500ms);) {
      if (rounds_ % 8 == 0) dice.shuffle(streams);
      run_round(holding_[rounds_ / 8 % holding_.size()].stream, *streams[0], *streams[1],
                std::span(streams).last<bystander_count>());
    }
    measure("rounds", rounds_, "per run");
    measure("races", races_, "per run");
    measure("stale_reads", stale_reads_, "per run");
    ASSERT_EQ(stale_reads_, 0U) << "a kernel behind the wait ran ahead of the write";
    assume(races_ >= enough_races, "too few readers were submitted while the write was still pending");
  }

 private:
  static constexpr unsigned enough_races = 100;
  static constexpr std::size_t pool_size = 24;
  static constexpr std::size_t bystander_count = 5;
  using Bystanders = std::span<const Stream* const, bystander_count>;

  struct Holding {
    Stream stream = Stream::with_priority(-2);
  };

  void run_round(const Stream& holding, const Stream& writing, const Stream& reading, Bystanders bystanders) {
    const auto byte = static_cast<std::uint8_t>(++rounds_);
    holding.launch(kernels::work_for, bound_, nanoseconds(200us), held_);
    release_in_a_burst(holding, bystanders, [&] {
      writing.wait(blocking_);
      write_(word_.data(), byte, writing);
    });
    written_.signal_in(writing, rounds_);
    written_.wait_in(reading, rounds_);
    reading.launch(kernels::copy, word_.data(), seen_);
    if (held_.value() < rounds_) ++races_;

    const PointUnderTest point("the streams of a round", patience(), Rescue::impossible);
    for (const Stream* stream : {&holding, &writing, &reading}) stream->finish();
    for (const Stream* stream : bystanders) stream->finish();
    if (seen_.value() != 0x01010101U * byte) ++stale_reads_;
  }

  /// The bystanders keep the GPU busy at the moment of the write. A search chose this order of calls, as the
  /// one with which driver 580 fails most often.
  void release_in_a_burst(const Stream& holding, Bystanders bystanders, const std::function<void()>& write) {
    const auto through_event = [&](const Stream& bystander) {
      blocking_.record(holding);
      bystander.wait(blocking_);
    };
    const auto through = [&](const SharedSemaphore& semaphore, const Stream& bystander) {
      semaphore.signal_in(holding, rounds_);
      semaphore.wait_in(bystander, rounds_);
    };
    through(early_, *bystanders[0]);
    timed_.record(holding);
    through_event(*bystanders[1]);
    write();
    timed_.record(holding);
    through_event(*bystanders[2]);
    bystanders[2]->launch(kernels::store, unread_, 1U);
    through(late_, *bystanders[3]);
    through_event(*bystanders[4]);
  }

  Write write_;
  std::array<Stream, pool_size> pool_;
  std::array<Holding, 8> holding_;
  SharedSemaphore early_;
  SharedSemaphore late_;
  SharedSemaphore written_;
  OnDevice<unsigned> word_{1};
  Event timed_ = Event::timed();
  Event blocking_{cudaEventBlockingSync};
  Flag held_;
  Flag seen_;
  Flag unread_;
  kernels::Deadline bound_ = separate_deadline(10s);
  unsigned rounds_ = 0;
  unsigned races_ = 0;  ///< Rounds whose reader was submitted while the write was still held.
  unsigned stale_reads_ = 0;
};

GUARANTEE(graphics, signal_follows_memset,
          "A semaphore is signalled only once a small memset ahead of the signal has ended.",
          {.clauses = {"EXTSEM-1", "EXTSEM-3"}}) {
  const auto client = graphics::vulkan_client();
  WriteRace(*client, [](unsigned* word, std::uint8_t byte, const Stream& stream) {
    CUDA_CHECK(cudaMemsetAsync(word, byte, sizeof *word, stream));
  }).expect_no_stale_read();
}

GUARANTEE(graphics, signal_follows_upload,
          "A semaphore is signalled only once a small upload ahead of the signal has ended.",
          {.clauses = {"EXTSEM-1", "EXTSEM-3"}}) {
  const auto client = graphics::vulkan_client();
  const Flag source;
  WriteRace(*client, [&](unsigned* word, std::uint8_t byte, const Stream& stream) {
    source.set(0x01010101U * byte);
    CUDA_CHECK(cudaMemcpyAsync(word, source.address(), sizeof *word, cudaMemcpyHostToDevice, stream));
  }).expect_no_stale_read();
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
