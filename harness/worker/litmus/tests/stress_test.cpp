#include "harness/worker/litmus/stress.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>

namespace headway {
namespace {

/// The kernel trusts all of this for its addresses.
void expect_stress_fits(const kernels::Stress& stress, const Room& room) {
  const std::uint64_t words =
      room.placement == kernels::Placement::host ? Room::host_words : Room::device_words;
  const std::uint64_t instances = std::uint64_t{room.teams(stress)} * stress.steps * kernels::lanes;
  ASSERT_GT(instances, 0) << describe(stress);
  ASSERT_LE(instances * std::ranges::max(stress.strides), words) << describe(stress);
  ASSERT_EQ(stress.blocks % room.roles, 0) << describe(stress);
  ASSERT_LT(stress.host_role, room.roles);
  ASSERT_GT(stress.tries, 0);
  ASSERT_TRUE(std::has_single_bit(stress.noise_words) && stress.noise_words <= Room::scratch_words);
}

TEST(LitmusStress, StaysInsideItsMemoryOnAnyGpu) {
  std::mt19937 dice(1);
  for (int trial = 0; trial < 5000; ++trial) {
    const Room room{.roles = 2 + static_cast<unsigned>(dice() % 3),
                    .placement = static_cast<kernels::Placement>(dice() % 3),
                    .blocks = 1 + static_cast<unsigned>(dice() % (trial % 2 == 0 ? 8 : 10'000))};
    ASSERT_NO_FATAL_FAILURE(expect_stress_fits(Dials(dice).nudged(dice).stress(room), room));
    ASSERT_NO_FATAL_FAILURE(expect_stress_fits(no_stress(room), room));
  }
}

TEST(LitmusStress, FollowsItsSeed) {
  const auto from_seed = [](unsigned seed) {
    std::mt19937 dice(seed);
    return describe(Dials(dice).stress({.roles = 2, .blocks = 660}));
  };
  EXPECT_EQ(from_seed(7), from_seed(7));
  EXPECT_NE(from_seed(7), from_seed(8));
}

}  // namespace
}  // namespace headway
