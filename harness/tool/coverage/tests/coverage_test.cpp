#include "harness/tool/coverage/coverage.hpp"

#include <gmock/gmock.h>

#include "harness/testing/refusal.hpp"
#include "harness/testing/scratch_folder.hpp"

namespace headway {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Plan {
  std::vector<Reference> references = {{.id = "G-1", .standing = Standing::guaranteed},
                                       {.id = "U-1", .standing = Standing::open},
                                       {.id = "U-2",
                                        .standing = Standing::open,
                                        .reason = "It cannot be bounded."},
                                       {.id = "freeze"}};
  Scenario cure{.name = "a.cure", .clauses = {"G-1"}};
  Scenario risk{.name = "a.risk",
                .kind = Kind::hazard,
                .clauses = {"U-1"},
                .reports = {"freeze"},
                .remedy = "a.cure",
                .advice = "Wait."};
  Outcome cure_outcome = Outcome::pass;
  Outcome risk_outcome = Outcome::hang;

  [[nodiscard]] Coverage coverage() const {
    Run run;
    run.add({.scenario = cure, .counts = {{cure_outcome, 1}}});
    run.add({.scenario = risk, .counts = {{risk_outcome, 1}}});
    return measure_coverage(references, {cure, risk}, {&run});
  }
};

TEST(Coverage, CountsEachReferenceByItsStanding) {
  const Coverage coverage = Plan().coverage();
  EXPECT_THAT(coverage.gaps, IsEmpty());
  EXPECT_EQ(coverage.count(Standing::guaranteed, Cover::tested), 1);
  EXPECT_EQ(coverage.count(Standing::open), 2);
  EXPECT_EQ(coverage.count(Standing::open, Cover::excused), 1);
  EXPECT_THAT(coverage.items.back().scenarios, ElementsAre("a.risk"));
}

TEST(Coverage, AClauseCountsOnlyWithAConclusiveRun) {
  for (const Outcome outcome : {Outcome::inconclusive, Outcome::skip}) {
    EXPECT_EQ(Plan{.risk_outcome = outcome}.coverage().items[1].cover, Cover::not_run);
  }
}

TEST(Coverage, NamesEachGap) {
  const std::initializer_list<std::pair<void (*)(Plan&), const char*>> faults = {
      {[](Plan& plan) { plan.references[2].reason.clear(); }, "U-2 has neither a scenario nor a reason"},
      {[](Plan& plan) { plan.risk.reports.clear(); }, "freeze has neither a scenario nor a reason"},
      {[](Plan& plan) { plan.risk.clauses.emplace_back("U-2"); },
       "U-2 has a scenario, so its reason is stale"},
      {[](Plan& plan) { plan.risk.clauses.emplace_back("freeze"); },
       "a.risk cites the unknown clause 'freeze'"},
      {[](Plan& plan) { plan.cure.reports = {"thaw"}; }, "a.cure cites the unknown report 'thaw'"},
      {[](Plan& plan) { plan.cure.clauses.emplace_back("U-1"); }, "a.cure is a guarantee"},
      {[](Plan& plan) { plan.references[1].standing = Standing::guaranteed; },
       "a.risk is a hazard, so it must cite an open"},
      {[](Plan& plan) { plan.risk.advice.clear(); }, "gives no advice"},
      {[](Plan& plan) { plan.cure_outcome = Outcome::hang; }, "a.risk's remedy, a.cure, has never passed"}};
  for (const auto& [spoil, gap] : faults) {
    Plan plan;
    spoil(plan);
    EXPECT_THAT(plan.coverage().gaps, ElementsAre(HasSubstr(gap)));
  }
}

constexpr std::string_view one_clause =
    "[[clause]]\nid = 'A-1'\nstanding = 'Open'\nstatement = 's'\nsource = 'PG 1'\n";

std::vector<Reference> references_from(const std::string& clauses) {
  const ScratchFolder folder;
  folder.write("clauses.toml", clauses);
  folder.write("reports.toml", "[[report]]\nid = 'freeze'\nstatement = 't'\nsource = 'u'\nreason = 'r'\n");
  return load_references(folder.path());
}

TEST(References, AreReadClausesFirst) {
  const auto references =
      references_from("\xEF\xBB\xBF" + replace_all(std::string(one_clause), "\n", "\r\n"));
  ASSERT_EQ(references.size(), 2U);
  EXPECT_EQ(references[0].standing, Standing::open);
  EXPECT_EQ(references[0].source, "PG 1");
  EXPECT_EQ(references[1].standing, Standing::reported);
  EXPECT_EQ(references[1].reason, "r");
}

TEST(References, AFaultNamesItsFileLineAndCause) {
  const std::string good(one_clause);
  const std::initializer_list<std::pair<std::string, const char*>> faults = {
      {good + good, "clauses.toml:6: 'A-1' is listed twice"},
      {good + "raeson = 'x'\n", "clauses.toml:1: unknown key 'raeson'; did you mean 'reason'?"},
      {replace_all(good, "Open", "reported"), "clauses.toml:1: unknown standing"},
      {replace_all(good, "'s'", "1"), "clauses.toml:1: 'statement' is missing"},
      {good + "reason = 'x", "clauses.toml:6: truncated"},
      {"title = 'x'", "no [[clause]] entries"}};
  for (const auto& fault : faults) {
    EXPECT_THAT(refusal([&] { references_from(fault.first); }), HasSubstr(fault.second));
  }
}

}  // namespace
}  // namespace headway
