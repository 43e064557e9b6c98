#pragma once

// The only loop in which device code may wait.

#include "kernels/waits.hpp"

namespace headway::kernels {

#ifdef __CUDACC__  // the tests also run kernels on the host, with a clock of their own
/// Unlike clock64, this is the same on every multiprocessor, and runs on through preemption.
__device__ inline Nanoseconds now() {
  Nanoseconds time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}
#endif

__device__ inline Nanoseconds expiry_of(const Deadline& deadline, Nanoseconds start) {
  Nanoseconds expiry = *static_cast<volatile Nanoseconds*>(deadline.expiry);
  if (expiry == 0) expiry = atomicCAS(deadline.expiry, 0, start + deadline.budget);
  return expiry == 0 ? start + deadline.budget : expiry;
}

/// Returns false if the deadline or a rescue came first.
template <class Condition>
__device__ bool wait_until(const Deadline& deadline, Condition met) {
  constexpr Nanoseconds rescue_interval = 500'000;  // each look crosses the bus
  const Nanoseconds start = now();
  const Nanoseconds expiry = expiry_of(deadline, start);
  for (Nanoseconds next_look = start + rescue_interval; !met();) {
    const Nanoseconds time = now();
    // The second test also holds if the timer is set back.
    if (time >= expiry || time - start > deadline.budget) {
      if (met()) return true;  // it may have been this thread that was held up
      *deadline.expired = 1;
      __threadfence_system();
      return false;
    }
    if (time >= next_look) {
      if (*deadline.rescue != 0) return false;
      next_look = time + rescue_interval;
    }
  }
  return true;
}

__device__ inline bool pause_for(const Deadline& deadline, Nanoseconds span) {
  const Nanoseconds start = now();
  return wait_until(deadline, [=] { return now() - start >= span; });
}

/// Makes a write visible to the host at once, after all of this thread's earlier ones.
__device__ inline void publish(Word* word, unsigned value) {
  __threadfence_system();
  *word = value;
  __threadfence_system();
}

/// Lets the host see, through `state`, how far the wait has got.
template <class Condition>
__device__ void wait_in_view(const Deadline& deadline, Word* state, Condition met) {
  publish(state, static_cast<unsigned>(WaitState::waiting));
  const bool released = wait_until(deadline, met);
  publish(state, static_cast<unsigned>(released ? WaitState::released : WaitState::gave_up));
}

}  // namespace headway::kernels
