// What is atomic between the host and a running kernel.

#include <atomic>
#include <utility>

#include "harness/worker/scenario/scenario.hpp"
#include "kernels/mapped.hpp"

namespace headway {
namespace {

constexpr unsigned enough_meetings = 2000;

/// Makes no CUDA call between turns, so that the host's accesses come thick and fast. A burst fills a good
/// part of a time slice, since the poll that follows it yields.
void take_turns_until(const Condition& enough, const Stream& stream, const std::function<void()>& turn) {
  const auto burst = [&] {
    for (const auto end = from_now(2ms); Clock::now() < end;) {
      for (int count = 0; count < 1000; ++count) turn();
    }
    return enough();
  };
  assume(poll_until(burst, {stream}, 2 * patience()), "the host and the kernel hardly ran at the same time");
}

GUARANTEE(mapped_memory, wide_accesses_do_not_tear,
          "Neither the host nor a kernel ever reads half of the other's atomic store of eight bytes.",
          {.clauses = {"MEM-3"}, .needs = {needs::scoped_atomics}}) {
  const Pinned<kernels::Flicker> memory;
  kernels::Flicker& words = *memory.data();
  const Stream stream;
  const Gate kernel(stream, {[&](const Flag& key, const Flag& state) {
                      stream.launch(kernels::flicker, deadline(), key, state, &words);
                    }});
  std::uint64_t own = 0;
  std::uint64_t last = 0;
  unsigned changes = 0;
  unsigned torn = 0;
  const auto enough = [&] { return std::min(changes, +words.changes_seen) >= enough_meetings; };
  take_turns_until(enough, stream, [&] {
    std::atomic_ref(words.from_host).store(own = ~own, std::memory_order_relaxed);
    const std::uint64_t seen = std::atomic_ref(words.from_device).load(std::memory_order_relaxed);
    if (seen != 0 && ~seen != 0) ++torn;
    if (std::exchange(last, seen) != seen) ++changes;
  });
  kernel.open();
  must_finish("the kernel", stream);

  EXPECT_EQ(torn, 0U) << "reads by the host were torn";
  EXPECT_EQ(+words.torn, 0U) << "a read by the kernel was torn";
}

HAZARD(
    mapped_memory, shared_counter, "No addition is lost when the host and a kernel add to one counter.",
    {.clauses = {"MEM-4"},
     .remedy = "mapped_memory.wide_accesses_do_not_tear",
     .advice = "Check cudaDevAttrHostNativeAtomicSupported, or give each side a word of its own to store to.",
     .needs = {needs::scoped_atomics}}) {
  measure("native_atomics", device_attribute(cudaDevAttrHostNativeAtomicSupported), "flag");
  const Pinned<unsigned> counter;
  const Flag by_device;
  const Stream stream;
  const Gate kernel(stream, {[&](const Flag& key, const Flag& state) {
                      stream.launch(kernels::keep_adding, deadline(), key, state, counter.data(), by_device);
                    }});
  unsigned by_host = 0;
  unsigned last = 0;
  unsigned meetings = 0;  // not the kernel's additions, which could all fall while the host is descheduled
  take_turns_until([&] { return meetings >= enough_meetings; }, stream,
                   [&] {
                     std::atomic_ref(*counter.data()).fetch_add(1, std::memory_order_relaxed);
                     ++by_host;
                     const unsigned seen = by_device.value();
                     if (std::exchange(last, seen) != seen) ++meetings;
                   });
  kernel.open();
  must_finish("the kernel", stream);
  EXPECT_EQ(*counter.data(), by_host + by_device.value());
}

}  // namespace
}  // namespace headway
