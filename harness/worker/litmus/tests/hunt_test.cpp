#include "harness/worker/litmus/hunt.hpp"

#include <gmock/gmock.h>

#include <set>

namespace headway {
namespace {

using kernels::Order;
using Stresses = std::vector<std::string>;

/// A GPU on which the weak outcome shows in the plays that `weak_in` picks, counted from zero.
struct ScriptedHunt {
  explicit ScriptedHunt(const std::function<bool(int)>& weak_in, bool forbidden = false,
                        std::uint32_t seed = 1, Seconds time = {})
      : variants{{.form = {Order::relaxed}, .forbidden = forbidden},
                 {.form = {Order::fenced}, .forbidden = true}} {
    int plays = 0;
    const auto play = [&](kernels::Form form, const kernels::Stress& stress, unsigned rounds) {
      if (form.order == Order::fenced) {
        of_fenced.push_back(describe(stress));
      } else {
        (rounds == 1 ? of_twin : searched).push_back(describe(stress));
      }
      return LitmusCount{100, 100, weak_in(plays++) ? 32U : 0U, Seconds(1)};
    };
    best = describe(Hunt{{.roles = 2, .blocks = 660}, seed, time, play}.run(variants));
  }

  std::vector<LitmusVariant> variants;
  Stresses searched;
  Stresses of_twin;
  Stresses of_fenced;
  std::string best;
};

bool in_third_play(int play) { return play == 2; }
bool in_no_play(int /*play*/) { return false; }

TEST(LitmusHunt, AForbiddenOutcomeCountsEvenInTheSearch) {
  const ScriptedHunt hunt(in_third_play, true);
  EXPECT_EQ(hunt.variants.front().count.weak, 32);
  EXPECT_EQ(describe(hunt.variants.front().first_weak.value_or(kernels::Stress{})), hunt.searched.at(2));
}

TEST(LitmusHunt, ATwinIsCountedUnderTheSameStressesAsTheOtherForms) {
  const ScriptedHunt hunt(in_third_play);
  EXPECT_EQ(hunt.of_twin, hunt.of_fenced);
  EXPECT_EQ(hunt.variants.front().count.instances, hunt.variants.back().count.instances);
  EXPECT_EQ(hunt.variants.front().count.weak, 0);
}

TEST(LitmusHunt, WithNoTimeItStillPlaysTheBestStressAndOthers) {
  const ScriptedHunt hunt(in_third_play);
  EXPECT_EQ(hunt.best, hunt.searched.at(2));
  EXPECT_THAT(hunt.of_fenced, testing::Contains(hunt.best));
  EXPECT_GT(std::set(hunt.of_fenced.begin(), hunt.of_fenced.end()).size(), 1);
}

TEST(LitmusHunt, ASeedGivesTheSameRandomStressesHoweverLongTheSearchRuns) {
  const ScriptedHunt brief(in_no_play, false, 7);
  const ScriptedHunt longer(in_no_play, false, 7, Seconds(0.02));
  EXPECT_EQ(brief.searched.back(), longer.searched.at(brief.searched.size() - 1));
  EXPECT_EQ(brief.of_fenced.at(1), longer.of_fenced.at(1));
  EXPECT_NE(brief.of_fenced.at(1), ScriptedHunt(in_no_play, false, 8).of_fenced.at(1));
}

}  // namespace
}  // namespace headway
