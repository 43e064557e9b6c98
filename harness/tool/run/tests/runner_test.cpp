// The runner's rules. Sessions are tested through the program, in harness/tool/cli/tests.

#include <gmock/gmock.h>

#include "harness/testing/refusal.hpp"
#include "harness/testing/samples.hpp"
#include "harness/testing/scratch_gpu.hpp"
#include "harness/tool/run/gpu_lock.hpp"
#include "harness/tool/run/privacy.hpp"
#include "harness/tool/run/safety.hpp"

namespace headway {
namespace {

using testing::StartsWith;

TEST(Anonymize, RemovesPathsUuidsAndNames) {
  const std::map<std::string, std::string> cases = {
      {"/home/ann/src/a.cpp:12: failed", ".../a.cpp:12: failed"},
      {"in (/opt/cuda/lib.so), log=/var/log/x", "in (.../lib.so), log=.../x"},
      {R"(C:\Users\ann\a.exe \\server\share\b)", R"(...\a.exe ...\b)"},
      {"open '/home/Ann Lee/my work/a.cu' failed", "open '.../a.cu' failed"},
      {R"("C:\Program Files\Secret Project\a.dll")", R"("...\a.dll")"},
      {"'/usr/a\nnext/line'", "'.../a\nnext/line'"},
      {"file:///srv/secret/a {/données/b} /試験/c", ".../a {.../b} .../c"},
      {"/home/ann", ".../[private]"},
      {"ann@box7: ann", "[private]@[private]: [private]"},
      {"GPU-01234567-89ab-cdef-0123-456789abcdef lost", "GPU-[private] lost"},
  };
  for (const auto& [text, wanted] : cases) EXPECT_EQ(anonymize(text, {"ann", "box7", ""}), wanted);
}

TEST(Anonymize, LeavesTheRestAlone) {
  for (const char* text :
       {"conformance/a.cpp:3", "1 / 2 and/or", "https://example.org/a/b", "channel box70", "GPU-side"})
    EXPECT_EQ(anonymize(text, {"ann", "box7"}), text);
}

TEST(Safety, WithholdsWhatCouldHarmOthers) {
  struct Case {
    Risk risk;
    Facts facts;
    std::string by_default;
    std::string on_request;
  };
  const std::vector<Case> cases = {
      {Risk::none, {{"watchdog", "true"}, {"mps", "true"}, {"tdr_level", "1"}}, "runs", "runs"},
      {Risk::watchdog_trip, {}, "runs", "runs"},
      {Risk::watchdog_trip, {{"watchdog", "true"}}, "disruptive", "runs"},
      {Risk::watchdog_trip, {{"watchdog", "unknown"}}, "disruptive", "runs"},
      {Risk::watchdog_trip,
       {{"watchdog", "true"}, {"os", "windows"}, {"tdr_level", "3"}},
       "disruptive",
       "runs"},
      {Risk::watchdog_trip,
       {{"watchdog", "true"}, {"os", "windows"}, {"tdr_level", "1"}},
       "TdrLevel is 1",
       "TdrLevel is 1"},
      {Risk::watchdog_trip, {{"watchdog", "true"}, {"os", "wsl2"}}, "TdrLevel cannot", "TdrLevel cannot"},
      {Risk::gpu_fault, {}, "disruptive", "runs"},
      {Risk::killed_client, {}, "runs", "runs"},
      {Risk::killed_client, {{"mps", "true"}}, "disruptive", "runs"},
  };
  for (const Case& row : cases) {
    SCOPED_TRACE(&row - cases.data());
    const auto reason = [&](bool disruptive) {
      return reason_to_withhold({.risk = row.risk}, sample::machine(row.facts), {.disruptive = disruptive})
          .value_or("runs");
    };
    EXPECT_THAT(reason(false), StartsWith(row.by_default));
    EXPECT_THAT(reason(true), StartsWith(row.on_request));
  }
}

TEST(Safety, TakesAnUnknownFactForTheRiskyOne) {
  const auto withheld = [](const Facts& facts) {
    return reason_to_withhold({.risk = Risk::killed_client}, sample::machine(facts), {}).has_value();
  };
  EXPECT_TRUE(withheld({{"mps", "unknown"}}));
  EXPECT_FALSE(withheld({{"mps", "unknown"}, {"os", "windows"}}));

  const Injection load{.load = Load::gpu, .kind = InjectionKind::legal};
  EXPECT_FALSE(reason_not_to_inject(load, {}, sample::machine()).has_value());
  for (const char* key : {"mps", "compute_mode"})
    EXPECT_TRUE(reason_not_to_inject(load, {}, sample::machine({{key, "unknown"}})).has_value()) << key;
}

TEST(Safety, TheLongTierRunsOnlyOnRequestAndGrantsNothingElse) {
  const auto reason = [](Risk risk, bool long_tier) {
    return reason_to_withhold({.risk = risk, .tier = Tier::long_running}, sample::machine({}),
                              {.long_tier = long_tier})
        .value_or("runs");
  };
  EXPECT_THAT(reason(Risk::none, false), StartsWith("long"));
  EXPECT_EQ(reason(Risk::none, true), "runs");
  EXPECT_THAT(reason(Risk::gpu_fault, true), StartsWith("disruptive"));
}

/// Ends the wait that is announced, so that no test sits through it.
void refuse_to_wait(std::string_view notice) { throw InputError(std::string(notice)); }

std::string watchdog_wait(const ScratchGpu& gpu) {
  return refusal([&] { GpuLock(gpu.id(), {}, refuse_to_wait).await_watchdog_turn(); });
}

void note_trip(const ScratchGpu& gpu, std::chrono::seconds ago) {
  const os::FileLock file(gpu.lock_path());
  ASSERT_TRUE(file.try_lock());
  file.leave_note(std::to_string(std::time(nullptr) - ago.count()));
}

TEST(WatchdogPacing, KeepsTripsAMinuteApartAcrossRuns) {
  const ScratchGpu gpu;
  EXPECT_EQ(watchdog_wait(gpu), "(accepted)");
  EXPECT_THAT(watchdog_wait(gpu), testing::EndsWith("to keep watchdog trips a minute apart"));
  note_trip(gpu, std::chrono::seconds(62));
  EXPECT_EQ(watchdog_wait(gpu), "(accepted)");
}

TEST(WatchdogPacing, AClockSetBackCostsNoMoreThanAMinute) {
  const ScratchGpu gpu;
  note_trip(gpu, -std::chrono::hours(24));
  EXPECT_THAT(watchdog_wait(gpu), StartsWith("waiting 61 s"));
}

TEST(GpuLocking, HoldsOneGpuAndNoOther) {
  const ScratchGpu gpu;
  const ScratchGpu other;
  const GpuLock held(gpu.id(), {}, refuse_to_wait);
  const auto take = [](const ScratchGpu& wanted) {
    return refusal([&] { const GpuLock lock(wanted.id(), Seconds(0.05), [](std::string_view) {}); });
  };
  EXPECT_THAT(take(gpu), StartsWith("another Headway run has held this GPU"));
  EXPECT_EQ(take(other), "(accepted)");
}

}  // namespace
}  // namespace headway
