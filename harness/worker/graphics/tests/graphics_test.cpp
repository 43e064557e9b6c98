// The real graphics.* scenarios on the fake of CUDA, beside imitated clients and Mesa's software drivers.

#include <gmock/gmock.h>

#include "harness/testing/fake_cuda/fake_cuda.hpp"
#include "harness/tool/run/helpers.hpp"

namespace headway::graphics {
namespace {

using fake_cuda::Behaviour;

Observation beside(const std::string& client, const std::string& scenario, Environment environment = {},
                   const char* worker = GRAPHICS_WORKER_PATH) {
  environment.emplace("FAKE_CLIENT", client);
  environment.emplace("ASAN_OPTIONS", "detect_leaks=0");  // Mesa's are not ours
  return observe(to_path(worker),
                 {.name = "graphics." + scenario, .environment = environment, .timeout = Seconds(60)}, {}, {},
                 {});
}

void expect_ending(const Observation& seen, Outcome outcome, const std::string& where = "") {
  EXPECT_EQ(name_of(seen.outcome), name_of(outcome)) << seen.where << '\n' << seen.output;
  EXPECT_THAT(seen.where, testing::HasSubstr(where));
  EXPECT_FALSE(seen.killed);
}

TEST(GraphicsHazards, HangWhereNothingIsPreempted) {
  expect_ending(beside("never_preempted", "egl_frame_beside_kernel"), Outcome::hang, "frame beside kernel");
  expect_ending(beside("never_preempted", "egl_frame_in_handshake"), Outcome::hang, "wait for a frame");
  expect_ending(beside("never_preempted", "egl_kernel_behind_draw"), Outcome::hang, "behind a long frame");
  expect_ending(beside("never_preempted", "egl_taking_turns"), Outcome::pass);
}

TEST(GraphicsHazards, PassWhereWorkOverlaps) {
  for (const char* scenario :
       {"egl_frame_in_handshake", "egl_frame_after_launches", "egl_kernel_behind_draw"})
    expect_ending(beside("overlapping", scenario), Outcome::pass);
  const Observation seen = beside("overlapping", "egl_frame_beside_kernel");
  expect_ending(seen, Outcome::pass);
  EXPECT_GE(seen.measures.at("frame_beside_kernel").value, 10);
}

TEST(GraphicsHazards, DoNotCountAFrameThatDrewNothing) {
  expect_ending(beside("blank", "egl_frame_beside_kernel"), Outcome::wrong, "a finished frame has the red 0");
}

Environment after_start_up(Behaviour behaviour) {
  return {{fake_cuda::later_behaviour_variable, std::string(name_of(behaviour))},
          {fake_cuda::submissions_first_variable, "100"}};
}

TEST(SignalBehindWrite, IsWrongOnlyWhereWorkLosesItsOrder) {
  for (const char* name : {"signal_follows_memset", "signal_follows_upload"}) {
    expect_ending(beside("fake", name), Outcome::pass);
    expect_ending(beside("fake", name, after_start_up(Behaviour::unordered)), Outcome::wrong,
                  "ahead of the write");
  }
}

TEST(SignalBehindWrite, IsInconclusiveWhereTheWriteEndsBeforeItsReaderIsSubmitted) {
  expect_ending(beside("fake", "signal_follows_memset", after_start_up(Behaviour::synchronous)),
                Outcome::inconclusive, "too few readers");
}

class GraphicsClient : public testing::TestWithParam<std::string> {
 protected:
  static std::string turns() { return GetParam() + "_taking_turns"; }
};

TEST_P(GraphicsClient, IsSkippedByABuildWithoutItsHeaders) {
  expect_ending(beside("software", turns(), {}, HEADERLESS_WORKER_PATH), Outcome::skip, "had the headers of");
}

TEST_P(GraphicsClient, DrawsOnItsOwnDeviceAndNoOther) {
  const Observation seen = beside("software", turns());
  if (seen.outcome == Outcome::skip) GTEST_SKIP() << seen.where;
  expect_ending(seen, Outcome::pass);
  expect_ending(beside("other_gpu", turns()), Outcome::skip, "for this GPU");
  const Environment no_driver{{"VK_ICD_FILENAMES", "absent.json"},
                              {"VK_DRIVER_FILES", "absent.json"},
                              {"__EGL_VENDOR_LIBRARY_FILENAMES", "absent.json"}};
  expect_ending(beside("software", turns(), no_driver), Outcome::skip, " driver");
}

INSTANTIATE_TEST_SUITE_P(OnMesa, GraphicsClient, testing::Values("egl", "vulkan"));

}  // namespace
}  // namespace headway::graphics
