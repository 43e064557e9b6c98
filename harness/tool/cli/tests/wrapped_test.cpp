#include "harness/testing/bench.hpp"

namespace headway {
namespace {

class WrappedTest : public Bench {
 protected:
  WrappedTest() {
    set_entries("[[expect]]\nscenario = 'app.stalls'\noutcome = 'hang'\nevidence = 'predicted'\n");
  }

  [[nodiscard]] Reply wrap(const std::string& name, const char* timeout, const Words& rest) const {
    Words arguments = {"test",      name,    "--among", "app.stalls,app.other",
                       "--timeout", timeout, "--suite", FAKE_SUITE_PATH};
    arguments.insert(arguments.end(), rest.begin(), rest.end());
    return call(HEADWAY_PATH, arguments);
  }

  const Words passing = {"--", HEADWAY_PATH, "--version"};
  const Words failing = {"--", FAKE_WORKER_PATH, "--no-such-option"};
  const Words stalling = {"--", FAKE_WORKER_PATH, "--run", "stalls.elsewhere"};
};

TEST_F(WrappedTest, MustPassUnlessAnEntrySaysOtherwise) {
  EXPECT_TRUE(ended(wrap("app.other", "60", passing), 0, {"app.other: pass"}));
  EXPECT_TRUE(ended(wrap("app.other", "60", failing), 1, {"wrong: FAILED", "exit status 2"}));
  EXPECT_TRUE(ended(wrap("app.other", "0.2", stalling), 1, {"hang: FAILED"}));
  EXPECT_TRUE(ended(wrap("app.stalls", "0.2", stalling), 0, {"hang, as expected"}));
  EXPECT_TRUE(ended(wrap("app.stalls", "60", failing), 1, {"wrong: FAILED (changed)"}));
}

TEST_F(WrappedTest, AnUnexpectedPassFailsOnlyWhenStrict) {
  EXPECT_TRUE(ended(wrap("app.stalls", "60", passing), 0, {"pass (unrecorded)"}));
  environment["HEADWAY_STRICT"] = "1";
  EXPECT_TRUE(ended(wrap("app.stalls", "60", passing), 1));
}

TEST_F(WrappedTest, RunsWithoutAGpuUnlessOneIsRequired) {
  set_machine(GpuState::absent);
  EXPECT_TRUE(ended(wrap("app.other", "60", passing), 0));
  environment["HEADWAY_REQUIRE_GPU"] = "1";
  EXPECT_TRUE(ended(wrap("app.other", "60", passing), 1));
}

TEST_F(WrappedTest, ABrokenDriverFailsAndATypoIsRefused) {
  set_machine(GpuState::broken);
  EXPECT_TRUE(ended(wrap("app.other", "60", passing), 1));
  set_entries("[[expect]]\nscenario = 'app.stals'\noutcome = 'hang'\nevidence = 'predicted'\n");
  EXPECT_TRUE(ended(wrap("app.other", "60", passing), 2, {"did you mean 'app.stalls'?"}));
}

TEST_F(WrappedTest, BlamesNeitherItselfNorTheDriverForAnObstacle) {
  folder.write("ailment", "busy");
  EXPECT_TRUE(ended(wrap("app.stalls", "0.2", stalling), 2, {"the GPU is busy"}));
  set_machine(GpuState::unsupported);
  EXPECT_TRUE(ended(wrap("app.other", "60", passing), 2, {"the fake GPU is unsupported"}));
}

}  // namespace
}  // namespace headway
