#pragma once

#include "harness/base/support/time.hpp"

namespace headway {

/// Keeps a chore that grows with the run, such as rewriting a file, to a tenth of the run's time.
class Pacer {
 public:
  [[nodiscard]] bool due() const { return Clock::now() >= next_; }

  template <class Chore>
  void time(const Chore& chore) {
    const auto start = Clock::now();
    chore();
    next_ = start + 10 * (Clock::now() - start);
  }

 private:
  Clock::time_point next_;
};

}  // namespace headway
