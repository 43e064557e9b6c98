#include "harness/tool/report/terminal.hpp"

#include <gtest/gtest.h>

#include "harness/testing/samples.hpp"

namespace headway {
namespace {

TEST(Terminal, AVerdictLineNeverPassesOffADefectOrASkip) {
  const auto line = [](Outcome outcome, Verdict verdict, const RunOptions& options = {}) {
    return terminal::verdict_line(sample::result("a.b", outcome, verdict), options);
  };
  EXPECT_EQ(line(Outcome::pass, Verdict::expected), "pass");
  EXPECT_EQ(line(Outcome::hang, Verdict::expected), "hang, as expected");
  EXPECT_EQ(line(Outcome::wrong, Verdict::waived), "wrong (waived)");
  EXPECT_EQ(line(Outcome::pass, Verdict::changed), "pass: FAILED (changed)");
  EXPECT_EQ(line(Outcome::inconclusive, Verdict::skipped), "inconclusive");
  EXPECT_EQ(line(Outcome::hang, Verdict::unrecorded, {.strict = true}), "hang: FAILED (unrecorded)");
}

TEST(Terminal, AnExplanationShowsBothSidesAndFencesOutput) {
  Result result = sample::result("a.b", Outcome::hang, Verdict::unrecorded, Kind::hazard);
  result.scenario.remedy = "a.c";
  result.scenario.advice = "Preload.";
  result.seen.where = "sync";
  result.seen.output = "\x1b[2J\nQualified.";
  result.expected = {.outcomes = {Outcome::pass}, .file = "f.toml", .line = 7, .caveat = "a guess"};
  EXPECT_TRUE(terminal::needs_attention(result, {}));
  EXPECT_EQ(terminal::explanation(result, "headway run a.b"),
            "    expected  pass (predicted, f.toml:7)\n"
            "    but       a guess\n"
            "    seen      hang\n"
            "    where     sync\n"
            "    output    \\x1b[2J\n"
            "            | Qualified.\n"
            "    remedy    Preload. See a.c.\n"
            "    rerun     headway run a.b\n");
}

TEST(Terminal, ASummaryCountsAndListsWhatTestedNothing) {
  Result blind = sample::result("a.blind", Outcome::inconclusive, Verdict::skipped);
  blind.seen.where = "no overlap";
  EXPECT_EQ(terminal::summary(
                sample::run({blind, sample::result("a.fine", Outcome::pass, Verdict::expected)})),
            "NVIDIA H200, driver 580.178.04, linux, headless\n"
            "1 expected, 1 skipped in 0.0 s\n"
            "  inconclusive: no overlap\n"
            "      a.blind\n"
            "INCOMPLETE. 1 guarantee lacked the set-up to test anything.\n");
}

}  // namespace
}  // namespace headway
