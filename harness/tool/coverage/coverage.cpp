#include "harness/tool/coverage/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/base/support/json.hpp"

namespace headway {
namespace {

/// The conclusive outcomes that any of the runs shows.
std::set<Outcome> outcomes_seen(const std::vector<const Run*>& runs, const std::string& scenario) {
  std::set<Outcome> outcomes;
  for (const Run* run : runs) {
    const Result* result = run->find(scenario);
    if (result == nullptr) continue;
    for (const auto& [outcome, count] : result->counts) {
      if (is_conclusive(outcome)) outcomes.insert(outcome);
    }
  }
  return outcomes;
}

void add_citations(Coverage& coverage, const Scenario& scenario, bool conclusive) {
  std::set<Standing> cited;
  const auto cite = [&](const std::string& id, bool as_report) {
    const auto item = std::ranges::find_if(coverage.items, [&](const CoveredReference& candidate) {
      return candidate.reference.id == id &&
             (candidate.reference.standing == Standing::reported) == as_report;
    });
    if (item == coverage.items.end()) {
      coverage.gaps.push_back(
          fmt::format("{} cites the unknown {} '{}'", scenario.name, as_report ? "report" : "clause", id));
      return;
    }
    cited.insert(item->reference.standing);
    item->scenarios.push_back(scenario.name);
    item->cover = std::min(item->cover, conclusive ? Cover::tested : Cover::not_run);
  };
  for (const std::string& id : scenario.clauses) cite(id, false);
  for (const std::string& id : scenario.reports) cite(id, true);

  if (scenario.kind == Kind::guarantee &&
      (!cited.contains(Standing::guaranteed) || cited.contains(Standing::open))) {
    coverage.gaps.push_back(scenario.name +
                            " is a guarantee, so it must cite guaranteed clauses and no open one");
  }
  if (scenario.kind == Kind::hazard && !cited.contains(Standing::open)) {
    coverage.gaps.push_back(scenario.name + " is a hazard, so it must cite an open clause");
  }
}

void check_remedy(Coverage& coverage, const Scenario& hazard, const std::vector<const Run*>& runs) {
  if (hazard.advice.empty()) coverage.gaps.push_back(hazard.name + " is a hazard, and gives no advice");
  const std::set<Outcome> seen = outcomes_seen(runs, hazard.remedy);
  if (!seen.empty() && !seen.contains(Outcome::pass)) {
    coverage.gaps.push_back(fmt::format("{}'s remedy, {}, has never passed", hazard.name, hazard.remedy));
  }
}

}  // namespace

int Coverage::count(Standing standing) const {
  return static_cast<int>(
      std::ranges::count_if(items, [&](const auto& item) { return item.reference.standing == standing; }));
}

int Coverage::count(Standing standing, Cover cover) const {
  return static_cast<int>(std::ranges::count_if(items, [&](const auto& item) {
    return item.reference.standing == standing && item.cover == cover;
  }));
}

Coverage measure_coverage(const std::vector<Reference>& references, const std::vector<Scenario>& scenarios,
                          const std::vector<const Run*>& runs) {
  Coverage coverage;
  for (const Reference& reference : references) {
    coverage.items.push_back({reference, reference.reason.empty() ? Cover::missing : Cover::excused});
  }
  for (const Scenario& scenario : scenarios) {
    add_citations(coverage, scenario, !outcomes_seen(runs, scenario.name).empty());
    if (scenario.kind == Kind::hazard) check_remedy(coverage, scenario, runs);
  }
  for (const auto& [reference, cover, citing] : coverage.items) {
    if (cover == Cover::missing)
      coverage.gaps.push_back(reference.id + " has neither a scenario nor a reason");
    if (!citing.empty() && !reference.reason.empty())
      coverage.gaps.push_back(reference.id + " has a scenario, so its reason is stale");
  }
  return coverage;
}

void to_json(Json& json, const Coverage& coverage) {
  json = {{"clauses", Json::array()}, {"reports", Json::array()}, {"gaps", coverage.gaps}};
  for (const auto& [reference, cover, scenarios] : coverage.items) {
    json[reference.standing == Standing::reported ? "reports" : "clauses"].push_back(
        {{"id", reference.id},
         {"standing", reference.standing},
         {"statement", reference.statement},
         {"source", reference.source},
         {"cover", cover},
         {"scenarios", scenarios},
         {"reason", null_if_empty(reference.reason)}});
  }
}

}  // namespace headway
