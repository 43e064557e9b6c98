#include <gtest/gtest.h>

#include "harness/base/os/os.hpp"
#include "harness/testing/faults/faults.hpp"

namespace headway::os {
namespace {

TEST(ClaimStandardOutput, SendsStrayOutputToStandardError) {
  std::string claimed;
  const Execution execution = supervise(misbehaving("claim_output"), patient, [&](std::string_view bytes) {
    claimed += bytes;
    return std::nullopt;
  });
  EXPECT_EQ(claimed, "claimed\n");
  EXPECT_EQ(execution.output, "stray");
}

TEST(CpuTime, GrowsWithWork) {
  const Seconds before = cpu_time();
  const auto deadline = from_now(wedged);
  while (cpu_time() <= before && Clock::now() < deadline) {
  }
  EXPECT_GT(cpu_time(), before);
}

TEST(DriverSymbol, IsNullForAnUnknownName) {
  EXPECT_EQ(driver_symbol(DriverLibrary::cuda, "no_such_symbol"), nullptr);
  EXPECT_EQ(driver_symbol(DriverLibrary::nvml, "no_such_symbol"), nullptr);
}

TEST(ShellWord, QuotesOnlyWhatNeedsIt) {
  EXPECT_EQ(shell_word("--out"), "--out");
  EXPECT_EQ(shell_word("runs/a_1.json"), "runs/a_1.json");
  EXPECT_EQ(shell_word(""), "''");
  EXPECT_EQ(shell_word("events.*"), "'events.*'");
  EXPECT_EQ(shell_word("$a b"), "'$a b'");
}

}  // namespace
}  // namespace headway::os
