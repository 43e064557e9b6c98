#include "harness/worker/explore/shrinker.hpp"

#include <gmock/gmock.h>

#include "harness/base/support/json.hpp"
#include "harness/worker/explore/mixes.hpp"
#include "harness/worker/explore/tests/programs.hpp"

namespace headway::explore {
namespace {

/// A driver that loses waits in a stream of one form, seen only where a hold is the one piece behind the
/// wait.
std::optional<Violation> on_driver_that_loses_waits(const Plan& plan) {
  for (std::size_t later = 0; later < plan.pieces.size(); ++later) {
    const Step& step = plan.program.steps[plan.pieces[later].step];
    if (!uses_stream(step.form) || plan.program.streams[step.stream] != Form::urgent_stream) continue;
    for (const Link& link : plan.links_of(plan.pieces[later])) {
      const Piece& earlier = plan.pieces[link.earlier];
      const bool crosses = plan.program.steps[earlier.step].stream != step.stream;
      if (link.rule == ordering::Rule::event_wait && crosses && earlier.until != 0)
        return Violation{Breach::early_work, link.earlier, later};
    }
  }
  return std::nullopt;
}

TEST(Shrinking, KeepsJustWhatTheFailureNeeds) {
  Generator generator(mixes::threads, {Feature::memory_pools, Feature::stream_values}, 3);
  for (int shrunk = 0; shrunk < 5;) {
    const Program program = generator.next({});
    const auto violation = on_driver_that_loses_waits(Plan(program));
    if (!violation) continue;
    ++shrunk;
    const Shrunk small = shrink(program, *violation, on_driver_that_loses_waits, Seconds(100));
    EXPECT_EQ(Json(small.program), Json(sample::one_wait(Form::urgent_stream)));
    EXPECT_EQ(small.violation, (Violation{Breach::early_work, 0, 1}));
    EXPECT_TRUE(small.repeated);
  }
}

TEST(Shrinking, LeavesAFailureThatNeverRecursAsItWas) {
  const Program program = sample::every_form();
  const Shrunk same =
      shrink(program, {Breach::lost, 0}, [](const Plan&) { return std::nullopt; }, Seconds(0.05));
  EXPECT_EQ(same.program, program);
  EXPECT_FALSE(same.repeated);
  EXPECT_TRUE(same.rare);
}

}  // namespace
}  // namespace headway::explore
