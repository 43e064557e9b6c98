#include "harness/model/scenario.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/base/support/json.hpp"

namespace headway {

bool is_scenario_name(std::string_view name) {
  const auto parts = split(name, '.');
  return parts.size() == 2 && std::ranges::all_of(parts, [](std::string_view part) {
           return !part.empty() &&
                  part.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
         });
}

void to_json(Json& json, const Scenario& scenario) {
  json = json_object({{"name", scenario.name},
                      {"kind", scenario.kind},
                      {"description", scenario.description},
                      {"clauses", scenario.clauses},
                      {"reports", scenario.reports},
                      {"remedy", null_if_empty(scenario.remedy)},
                      {"advice", null_if_empty(scenario.advice)},
                      {"environment", scenario.environment},
                      {"needs", scenario.needs},
                      {"risk", scenario.risk},
                      {"tier", scenario.tier},
                      {"timeout", scenario.timeout.count()},
                      {"soaks", scenario.soaks}});
}

void from_json(const Json& json, Scenario& scenario) { scenario = scenario_from(json, "name"); }

Scenario scenario_from(const Json& json, const char* name_key) {
  return {.name = required<std::string>(json, name_key),
          .kind = required<Kind>(json, "kind"),
          .description = defaulted<std::string>(json, "description"),
          .clauses = defaulted<std::vector<std::string>>(json, "clauses"),
          .reports = defaulted<std::vector<std::string>>(json, "reports"),
          .remedy = defaulted<std::string>(json, "remedy"),
          .advice = defaulted<std::string>(json, "advice"),
          .environment = defaulted<Environment>(json, "environment"),
          .needs = defaulted<std::vector<std::string>>(json, "needs"),
          .risk = defaulted(json, "risk", Risk::none),
          .tier = defaulted(json, "tier", Tier::standard),
          .timeout = Seconds(defaulted(json, "timeout", default_scenario_timeout.count())),
          .soaks = defaulted<bool>(json, "soaks")};
}

Catalog::Catalog(std::vector<Scenario> scenarios) : scenarios_(std::move(scenarios)) {
  std::ranges::sort(scenarios_, {}, &Scenario::name);
  if (const auto twin = std::ranges::adjacent_find(scenarios_, {}, &Scenario::name);
      twin != scenarios_.end()) {
    throw InputError(fmt::format("scenario '{}' is declared twice", twin->name));
  }
  for (const Scenario& scenario : scenarios_) {
    if (!is_scenario_name(scenario.name)) {
      throw InputError(fmt::format("scenario '{}' is not named area.what_it_does", scenario.name));
    }
    if (scenario.kind == Kind::hazard &&
        (scenario.remedy == scenario.name || find(scenario.remedy) == nullptr)) {
      throw InputError(fmt::format("hazard '{}' must name another scenario as its remedy, not '{}'",
                                   scenario.name, scenario.remedy));
    }
  }
}

Catalog Catalog::of_tests(const std::vector<std::string>& names) {
  Catalog catalog;
  for (const std::string& name : std::set(names.begin(), names.end()))
    catalog.scenarios_.push_back({.name = name, .kind = Kind::hazard});
  return catalog;
}

std::vector<std::string> Catalog::names() const {
  std::vector<std::string> names(scenarios_.size());
  std::ranges::transform(scenarios_, names.begin(), &Scenario::name);
  return names;
}

const Scenario* Catalog::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(scenarios_, name, std::less<>{}, &Scenario::name);
  return found != scenarios_.end() && found->name == name ? &*found : nullptr;
}

const Scenario& Catalog::at(std::string_view name) const {
  if (const Scenario* scenario = find(name)) return *scenario;
  throw InputError(unknown_name("scenario", name, names()));
}

std::vector<Scenario> Catalog::select(const std::vector<std::string>& globs) const {
  if (globs.empty()) return scenarios_;
  for (const std::string& glob : globs) {
    const auto matches = [&](const Scenario& scenario) { return glob_matches(glob, scenario.name); };
    if (std::ranges::any_of(scenarios_, matches)) continue;
    if (is_glob(glob)) throw InputError(fmt::format("no scenario matches '{}'; see `headway list`", glob));
    std::vector<std::string> candidates = names();
    for (const Scenario& scenario : scenarios_) {
      if (const std::string area = scenario.area() + ".*"; area != candidates.back())
        candidates.push_back(area);
    }
    throw InputError(unknown_name("scenario", glob, candidates));
  }
  std::vector<Scenario> selected;
  std::ranges::copy_if(scenarios_, std::back_inserter(selected),
                       [&](const Scenario& scenario) { return any_glob_matches(globs, scenario.name); });
  return selected;
}

}  // namespace headway
