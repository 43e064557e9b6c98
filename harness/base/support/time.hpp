#pragma once

#include <chrono>
#include <cmath>

namespace headway {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline Clock::time_point from_now(Seconds span) {
  constexpr Seconds decades{1e9};  // any longer could overflow the clock
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(span < decades ? span : decades);
}

inline Seconds since(Clock::time_point start) { return Clock::now() - start; }

inline double to_milliseconds_precision(Seconds span) { return std::round(span.count() * 1000) / 1000; }

}  // namespace headway
