#include "harness/worker/core/declare.hpp"

namespace headway {
namespace {

std::vector<Declaration>& registry() {
  static std::vector<Declaration> declared;
  return declared;
}

}  // namespace

bool declare(Kind kind, std::string name, std::string description, Details details,
             std::function<void()> body) {
  Scenario scenario{.name = std::move(name),
                    .kind = kind,
                    .description = std::move(description),
                    .clauses = std::move(details.clauses),
                    .reports = std::move(details.reports),
                    .remedy = std::move(details.remedy),
                    .advice = std::move(details.advice),
                    .environment = std::move(details.environment),
                    .risk = details.risk,
                    .tier = details.tier,
                    .timeout = details.timeout,
                    .soaks = details.soaks};
  for (const Need& need : details.needs) scenario.needs.emplace_back(need.what);
  registry().push_back({std::move(scenario), std::move(details.needs), std::move(body)});
  return true;
}

const std::vector<Declaration>& declarations() { return registry(); }

}  // namespace headway
