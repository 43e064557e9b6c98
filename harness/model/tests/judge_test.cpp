#include "harness/model/judge.hpp"

#include <gtest/gtest.h>

namespace headway {
namespace {

/// The verdict for each outcome in turn: pass batch hang wrong watchdog crash timeout inconclusive skip.
std::string verdicts(Kind kind, const std::optional<Expectation>& expected) {
  std::vector<std::string> names;
  for (const std::string& outcome : all_names<Outcome>())
    names.emplace_back(name_of(judge(kind, parse_enum<Outcome>(outcome).value(), expected)));
  return join(names, " ");
}

TEST(Judge, AGuaranteeMustPassUnlessAWaiverListsTheOutcome) {
  EXPECT_EQ(verdicts(Kind::guarantee, {}),
            "expected violation violation violation violation error error skipped skipped");
  EXPECT_EQ(verdicts(Kind::guarantee, Expectation{.outcomes = {Outcome::hang}}),
            verdicts(Kind::guarantee, {}));
  EXPECT_EQ(verdicts(Kind::guarantee, Expectation{.outcomes = {Outcome::hang}, .bug = "link"}),
            "changed violation waived violation violation error error skipped skipped");
  EXPECT_EQ(verdicts(Kind::guarantee,
                     Expectation{.outcomes = {Outcome::crash, Outcome::pass}, .bug = "link"}),
            "expected violation violation violation violation waived error skipped skipped");
}

TEST(Judge, OnlyABindingEntryOrABreakdownFailsAHazard) {
  EXPECT_EQ(verdicts(Kind::hazard, {}),
            "unrecorded unrecorded unrecorded unrecorded unrecorded error error skipped skipped");
  EXPECT_EQ(verdicts(Kind::hazard, Expectation{.outcomes = {Outcome::hang}}),
            "changed changed expected changed changed error error skipped skipped");
  EXPECT_EQ(verdicts(Kind::hazard,
                     Expectation{.outcomes = {Outcome::batch, Outcome::pass}, .caveat = "predicted"}),
            "expected expected unrecorded unrecorded unrecorded error error skipped skipped");
  EXPECT_EQ(verdicts(Kind::hazard, Expectation{.outcomes = {Outcome::timeout}, .bug = "link"}),
            "changed changed changed changed changed error waived skipped skipped");
}

}  // namespace
}  // namespace headway
