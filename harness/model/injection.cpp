#include "harness/model/injection.hpp"

#include <algorithm>

#include "harness/base/support/json.hpp"
#include "harness/model/explore/exploration.hpp"

namespace headway {

bool Injection::concerns(const Scenario& scenario) const {
  if (conditional) return scenario.area() == explore::scenario_area && breaks_any_of(scenario.clauses);
  return (concerns_every_guarantee && scenario.kind == Kind::guarantee) || shows.contains(scenario.name) ||
         any_glob_matches(scenarios, scenario.name);
}

bool Injection::breaks_any_of(const std::vector<std::string>& cited) const {
  return std::ranges::find_first_of(clauses, cited) != clauses.end();
}

void check_aim(const Injection& injection, const Catalog& catalog) {
  if (injection.conditional) {
    if (std::ranges::any_of(catalog.scenarios(),
                            [&](const Scenario& one) { return injection.concerns(one); }))
      return;
    throw InputError("no scenario that explores cites a clause that it breaks");
  }
  for (const auto& [name, outcome] : injection.shows) std::ignore = catalog.at(name);
  for (const Scenario& scenario : catalog.select(injection.scenarios)) {
    const bool can_catch = scenario.kind == Kind::guarantee && injection.breaks_any_of(scenario.clauses);
    if (injection.kind != InjectionKind::legal && !can_catch)
      throw InputError(scenario.name + " is no guarantee for a clause that it breaks");
  }
}

void to_json(Json& json, const Injection& injection) {
  json = {{"name", injection.name},
          {"kind", injection.kind},
          {"description", injection.description},
          {"clauses", injection.clauses},
          {"scenarios", injection.scenarios},
          {"concerns_every_guarantee", injection.concerns_every_guarantee},
          {"conditional", injection.conditional},
          {"shows", injection.shows},
          {"least_conclusive", injection.least_conclusive},
          {"environment", injection.environment},
          {"load", injection.load},
          {"variant", injection.variant}};
}

void from_json(const Json& json, Injection& injection) {
  injection = {.clauses = defaulted<std::vector<std::string>>(json, "clauses"),
               .scenarios = defaulted<std::vector<std::string>>(json, "scenarios"),
               .concerns_every_guarantee = defaulted<bool>(json, "concerns_every_guarantee"),
               .conditional = defaulted<bool>(json, "conditional"),
               .shows = defaulted<std::map<std::string, Outcome>>(json, "shows"),
               .least_conclusive = defaulted<double>(json, "least_conclusive"),
               .environment = defaulted<Environment>(json, "environment"),
               .load = defaulted<Load>(json, "load"),
               .variant = defaulted<Variant>(json, "variant"),
               .kind = required<InjectionKind>(json, "kind"),
               .name = required<std::string>(json, "name"),
               .description = defaulted<std::string>(json, "description")};
}

std::vector<Injection> select_injections(const std::vector<Injection>& all,
                                         const std::vector<std::string>& globs) {
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &Injection::name);
  for (const std::string& glob : globs) {
    if (std::ranges::none_of(names, [&](const std::string& name) { return glob_matches(glob, name); }))
      throw InputError(unknown_name("injection", glob, names));
  }
  std::vector<Injection> selected = all;
  std::erase_if(selected, [&](const Injection& injection) {
    return !globs.empty() && !any_glob_matches(globs, injection.name);
  });
  return selected;
}

}  // namespace headway
