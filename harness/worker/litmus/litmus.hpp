#pragma once

#include "harness/worker/litmus/arena.hpp"

namespace headway {

/// For declaring shapes. A read names the value that it finds in the weak outcome.
namespace accesses {

inline constexpr kernels::Location x = kernels::Location::x;
inline constexpr kernels::Location y = kernels::Location::y;

constexpr kernels::Access writes(kernels::Location location, std::uint8_t value) {
  return {kernels::Op::write, location, value};
}
constexpr kernels::Access reads(kernels::Location location, std::uint8_t value) {
  return {kernels::Op::read, location, value};
}
constexpr kernels::Access takes(kernels::Location location, std::uint8_t value) {
  return {kernels::Op::take, location, value};
}

}  // namespace accesses

/// Searches for the stress under which a shape's weak outcome is most frequent, and counts it there.
class Litmus {
 public:
  explicit Litmus(const kernels::Shape& shape);

  /// Plays every form in every placement, all under the same stress, and measures the counts. A weak outcome
  /// fails the scenario if its form is at least `weakest`, at a scope that covers the team.
  void expect_forbidden_from(kernels::Order weakest);

  /// Times the relaxed form across blocks, under the best stress that the call above found and under none.
  void measure_rates();

  /// How often one form shows the weak outcome across blocks. Inconclusive if its relaxed twin shows none
  /// either.
  std::uint64_t weak_outcomes(kernels::Form form);

 private:
  kernels::Stress hunt(kernels::Placement placement, std::vector<LitmusVariant>& variants, Seconds time);
  LitmusCount play_for(const kernels::Stress& stress, Seconds time);

  kernels::Shape shape_;
  Arena arena_;
  std::uint32_t seed_;
  Seconds soak_;
  kernels::Stress best_across_blocks_;
};

}  // namespace headway
