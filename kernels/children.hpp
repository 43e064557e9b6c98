#pragma once

#include <cstdint>

#include "kernels/deadline.hpp"

// Kernels that launch kernels. An `error` word takes the first device-side CUDA call that fails.
namespace headway::kernels {

/// Where a parent thread puts its slow producer and the consumer that follows it.
enum class ChildOrder : std::uint8_t {
  null_stream,
  separate_streams,
  separate_streams_with_event,
  one_created_stream,
  consumer_as_tail,
  null_then_created,
  fire_and_forget_then_tail,
  tail_launched_first,    ///< The consumer is a tail launch, made ahead of the producer's launch.
  two_tails,              ///< The first tail only launches the producer.
  parent_consumes,        ///< At once, in place of a second child.
  parent_waits,           ///< Until the product appears.
  parent_block_produces,  ///< Its last thread does, ahead of a barrier; each then launches a consumer.
};

inline constexpr unsigned produced_value = 42;

/// (deadline, order, produced, consumed, error): each thread has its own word in both arrays. Created streams
/// are destroyed straight after the launches.
extern const Kernel<Deadline, ChildOrder, Word*, Word*, Word*> produce_then_consume;

/// (deadline, level, depth, reached, error): each level launches the next. The last is slow to report, so
/// that a grid that ends ahead of it is seen to.
extern const Kernel<Deadline, unsigned, unsigned, Word*, Word*> recurse;

struct LaunchTally {
  unsigned accepted;
  unsigned ran;
  unsigned all_launched;
};

/// (deadline, children, tally, error): no child ends until the parent has tried to launch them all.
extern const Kernel<Deadline, unsigned, LaunchTally*, Word*> launch_many;

/// (codes): what an event record and an event wait return in the tail and fire-and-forget streams; four
/// words.
extern const Kernel<unsigned*> events_in_special_streams;

/// (codes): thread 0 of two makes a bad launch; then thread 1, thread 0 and thread 0 again get the last
/// error.
extern const Kernel<unsigned*> last_error_by_thread;

/// Its child fails an assert.
extern const Kernel<> launch_asserting_child;

}  // namespace headway::kernels
