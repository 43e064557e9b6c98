#include <gmock/gmock.h>

#include "harness/base/os/os.hpp"
#include "harness/testing/samples.hpp"

namespace headway {
namespace {

Result attempt(Outcome outcome, Verdict verdict, Kind kind = Kind::guarantee) {
  return sample::result("a.b", outcome, verdict, kind);
}

TEST(Likeness, TakesArchitectureRuntimeSharingAndEnvironmentButNotTheDriver) {
  const std::vector<std::array<const char*, 3>> cases = {
      {"driver", "600.1", ""},
      {"gpu", "NVIDIA H100", ""},
      {"cuda_runtime", "12.2", ""},
      {"mps", "unknown", ""},
      {"architecture", "Hopper", ""},
      {"architecture", "ada", "architecture is ada, not hopper"},
      {"cuda_runtime", "13.0", "the CUDA runtime's major version is 13, not 12"},
      {"mps", "true", "mps is on, not off"},
      {"mig", "true", "mig is on, not off"},
      {"environment.CUDA_LAUNCH_BLOCKING", "1", "CUDA_LAUNCH_BLOCKING is 1, not unset"},
  };
  for (const auto& [key, value, phrase] : cases)
    EXPECT_EQ(join(unlikeness(sample::machine({{key, value}}), sample::machine()), "; "), phrase) << key;
  EXPECT_EQ(join(differences(sample::machine({{"driver", "600.1"}}), sample::machine()), "; "),
            "driver is 600.1, not 580.178.04");
}

TEST(Repeats, AGoodAttemptNeverHidesABadOne) {
  const Result good = attempt(Outcome::pass, Verdict::expected);
  for (const Verdict verdict : {Verdict::skipped, Verdict::waived, Verdict::unrecorded, Verdict::changed,
                                Verdict::error, Verdict::violation}) {
    for (std::size_t place = 0; place < 3; ++place) {
      std::vector<Result> attempts(3, good);
      attempts[place] = attempt(Outcome::wrong, verdict);
      const Result merged = sample::run(attempts).results.at(0);
      EXPECT_EQ(merged.verdict, verdict);
      EXPECT_EQ(merged.seen.outcome, Outcome::wrong);
      EXPECT_TRUE((merged.counts == std::map<Outcome, int>{{Outcome::pass, 2}, {Outcome::wrong, 1}}));
    }
  }
}

TEST(Repeats, ALostGpuIsRememberedBehindAGraverVerdict) {
  Result lost = attempt(Outcome::crash, Verdict::error);
  lost.gpu_lost = true;
  const Result merged = sample::run({attempt(Outcome::wrong, Verdict::violation), lost}).results.at(0);
  EXPECT_EQ(merged.verdict, Verdict::violation);
  EXPECT_TRUE(merged.gpu_lost);
}

TEST(RunDecision, FollowsTheVerdictsAndTheOptions) {
  using enum Decision;
  const Result other = sample::result("z.z", Outcome::pass, Verdict::expected);
  const Result skip = attempt(Outcome::skip, Verdict::skipped);
  const Result blind_guarantee = attempt(Outcome::inconclusive, Verdict::skipped);
  const Result blind_hazard = attempt(Outcome::inconclusive, Verdict::skipped, Kind::hazard);
  const Result unrecorded = attempt(Outcome::hang, Verdict::unrecorded, Kind::hazard);
  struct Case {
    const char* name;
    std::vector<Result> attempts;
    RunOptions options;
    Decision decision;
    int status;
  };
  const std::vector<Case> cases = {
      {"pass", {other}, {.strict = true, .require_gpu = true}, qualified, 0},
      {"violation", {other, attempt(Outcome::wrong, Verdict::violation)}, {}, not_qualified, 1},
      {"changed", {other, attempt(Outcome::pass, Verdict::changed)}, {}, not_qualified, 1},
      {"error", {other, attempt(Outcome::crash, Verdict::error)}, {}, not_qualified, 1},
      {"waived", {attempt(Outcome::wrong, Verdict::waived)}, {.strict = true}, qualified, 0},
      {"unrecorded", {unrecorded}, {}, qualified, 0},
      {"unrecorded, strict", {unrecorded}, {.strict = true}, not_qualified, 1},
      {"a skip, strict", {other, skip}, {.strict = true}, qualified, 0},
      {"only skips", {skip}, {}, incomplete, 77},
      {"only skips, GPU required", {skip}, {.require_gpu = true}, incomplete, 1},
      {"inconclusive guarantee", {other, blind_guarantee}, {}, incomplete, 0},
      {"inconclusive hazard", {other, blind_hazard}, {}, qualified, 0},
      {"inconclusive hazard alone", {blind_hazard}, {}, incomplete, 0},
      {"hazard inconclusive once",
       {blind_hazard, attempt(Outcome::hang, Verdict::expected, Kind::hazard)},
       {},
       qualified,
       0},
      {"inconclusive, strict", {other, blind_hazard}, {.strict = true}, not_qualified, 1},
  };
  for (const Case& row : cases) {
    auto run = sample::run(row.attempts);
    run.options = row.options;
    EXPECT_EQ(name_of(decide(run)), name_of(row.decision)) << row.name;
    EXPECT_EQ(static_cast<int>(exit_status(run)), row.status) << row.name;
  }
}

TEST(RunDecision, ARunCutShortIsNeverQualified) {
  auto run = sample::run({attempt(Outcome::pass, Verdict::expected)});
  run.complete = false;
  EXPECT_EQ(decide(run), Decision::incomplete);
  EXPECT_EQ(static_cast<int>(exit_status(run)), 130);
  run.stopped_after = "a.b";
  EXPECT_EQ(static_cast<int>(exit_status(run)), 3);
}

TEST(HostFacts, NameASystemThatPlatformFilesCanMatch) {
  EXPECT_THAT(find_fact_key("os")->choices, testing::Contains(Fingerprint(os::host_facts()).get("os")));
}

}  // namespace
}  // namespace headway
