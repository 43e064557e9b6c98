#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "harness/base/support/time.hpp"
#include "harness/worker/litmus/stress.hpp"

// Which stress each round of a litmus test gets, and whose count it goes to. None of this needs a GPU.
namespace headway {

struct LitmusCount {
  std::uint64_t launched = 0;
  std::uint64_t instances = 0;
  std::uint64_t weak = 0;
  Seconds time{};  ///< On the host's clock: launches, resets and counting included.

  LitmusCount& operator+=(const LitmusCount& more);
  [[nodiscard]] double per_second(std::uint64_t number) const {
    return static_cast<double>(number) / time.count();
  }
};

struct LitmusVariant {
  std::string name;
  kernels::Form form;
  bool forbidden = false;
  LitmusCount count;
  std::optional<kernels::Stress> first_weak;  ///< The stress under which it first showed the weak outcome.
};

struct Hunt {
  Room room;
  std::uint32_t seed = 1;
  Seconds time{};
  std::function<LitmusCount(kernels::Form, const kernels::Stress&, unsigned rounds)> play;

  /// Searches for the stress that provokes the first variant best, and returns that. Then it plays all
  /// variants, each under the same stresses as the others.
  kernels::Stress run(std::vector<LitmusVariant>& variants) const;
};

}  // namespace headway
