#include "harness/tool/expectations/lint.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace headway {
namespace {

/// An entry with the scenarios that it covers, in catalog order.
struct Scoped {
  const Entry* entry;
  std::size_t file;  ///< Its place among the files.
  std::vector<const Scenario*> covered;

  [[nodiscard]] bool covers(const Scenario* scenario) const {
    return std::ranges::binary_search(covered, scenario);
  }
};

/// The entries that have passed so far. It finds those that one entry can meet without looking at the rest,
/// since a fleet has hundreds of files and each machine matches few.
class SoundEntries {
 public:
  explicit SoundEntries(const std::vector<PlatformFile>& files) : files_(files.size()) {
    for (std::size_t one = 0; one < files.size(); ++one) {
      files_[one].overlapping.push_back(one);
      for (std::size_t other = 0; other < one; ++other) {
        if (!can_both_hold(files[one].match, files[other].match)) continue;
        files_[one].overlapping.push_back(other);
        files_[other].overlapping.push_back(one);
      }
    }
  }

  void add(Scoped scoped) {
    for (const Scenario* scenario : scoped.covered)
      files_[scoped.file].covering[scenario].push_back(all_.size());
    all_.push_back(std::move(scoped));
  }

  [[nodiscard]] const std::vector<Scoped>& all() const { return all_; }

  /// Those for any of these scenarios that may apply to a machine of this file, in the order added.
  [[nodiscard]] std::vector<const Scoped*> rivals(std::size_t file,
                                                  const std::vector<const Scenario*>& scenarios) const {
    std::vector<const Scoped*> found;
    for (const std::size_t other : files_[file].overlapping) {
      for (const Scenario* scenario : scenarios) {
        const auto places = files_[other].covering.find(scenario);
        if (places == files_[other].covering.end()) continue;
        for (const std::size_t place : places->second) found.push_back(&all_[place]);
      }
    }
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    return found;
  }

 private:
  struct File {
    std::vector<std::size_t> overlapping;
    std::map<const Scenario*, std::vector<std::size_t>> covering;
  };

  std::vector<File> files_;
  std::vector<Scoped> all_;
};

std::vector<const Scenario*> covered_by(const Entry& entry, const Catalog& catalog) {
  if (const Scenario* named = catalog.find(entry.scenario)) return {named};
  std::vector<const Scenario*> covered;
  for (const Scenario& scenario : catalog.scenarios()) {
    if (entry.covers(scenario)) covered.push_back(&scenario);
  }
  return covered;
}

using Fault = std::optional<std::string>;

std::string place(const Entry& entry) {
  return fmt::format("{}:{}", entry.expectation.file, entry.expectation.line);
}

bool agree(const Entry& one, const Entry& other) {
  return std::ranges::is_permutation(one.expectation.outcomes, other.expectation.outcomes);
}

Fault scope_fault(const Scoped& scoped, const Catalog& catalog) {
  const Entry& entry = *scoped.entry;
  if (scoped.covered.empty()) {
    return is_glob(entry.scenario) ? fmt::format("dead entry: '{}' matches no hazard", entry.scenario)
                                   : unknown_name("scenario", entry.scenario, catalog.names());
  }
  if (!can_both_hold(entry.conditions, {})) return "dead entry: its `when` contradicts the file's [match]";
  if (entry.expectation.source.empty() && entry.expectation.evidence != Evidence::predicted) {
    return fmt::format("a {} entry needs a `source`", name_of(entry.expectation.evidence));
  }
  return std::nullopt;
}

Fault waiver_fault(const Scoped& scoped) {
  const Entry& entry = *scoped.entry;
  const Expectation& expected = entry.expectation;
  const bool guarantee = scoped.covered.front()->kind == Kind::guarantee;
  const auto defect = std::ranges::find_if(expected.outcomes, [&](Outcome outcome) {
    return is_breakdown(outcome) || (guarantee && outcome != Outcome::pass);
  });
  if (defect == expected.outcomes.end()) {
    if (guarantee)
      return fmt::format("dead entry: '{}' is a guarantee, and must pass anyway", entry.scenario);
    if (!expected.bug.empty()) return "`bug` makes a waiver, but a hazard may have these outcomes";
    return std::nullopt;
  }
  const std::string waiver =
      fmt::format("expecting {} of '{}' is a waiver", name_of(*defect), entry.scenario);
  if (is_glob(entry.scenario)) return waiver + ", which needs an exact scenario name";
  if (!expected.bug.starts_with("https://") && !expected.bug.starts_with("http://")) {
    return waiver + ", which needs a link: bug = \"https://...\"";
  }
  const bool has_range = std::ranges::any_of(entry.conditions, [](const Condition& condition) {
    return (condition.key == "driver" || condition.key == "user_mode_driver") &&
           std::holds_alternative<VersionRange>(condition.allowed);
  });
  if (!has_range) return waiver + ", which needs a driver range: when = { driver = \">=580, <590\" }";
  return std::nullopt;
}

Fault clash_fault(const Scoped& scoped, const Scoped& earlier) {
  const auto shared = std::ranges::find_if(scoped.covered, [&](const Scenario* scenario) {
    return earlier.covers(scenario);
  });
  if (shared == scoped.covered.end()) return std::nullopt;
  const Entry& entry = *scoped.entry;
  const Entry& rival = *earlier.entry;
  if (agree(entry, rival)) {
    const bool repeats =
        entry.scenario == rival.scenario && entry.expectation.source == rival.expectation.source &&
        includes(entry.conditions, rival.conditions) && includes(rival.conditions, entry.conditions);
    return repeats ? Fault("dead entry: it repeats " + place(rival)) : std::nullopt;
  }
  if (!can_both_hold(entry.conditions, rival.conditions) || entry.more_specific_than(rival) ||
      rival.more_specific_than(entry)) {
    return std::nullopt;
  }
  return fmt::format(
      "conflict with {}: on a machine that both match, '{}' is {} here and {} there, and neither is more "
      "specific",
      place(rival), (*shared)->name, describe(entry.expectation.outcomes),
      describe(rival.expectation.outcomes));
}

Fault shadow_fault(const Scoped& scoped, const SoundEntries& sound) {
  if (!is_glob(scoped.entry->scenario)) return std::nullopt;
  const bool shadowed = std::ranges::all_of(scoped.covered, [&](const Scenario* scenario) {
    return std::ranges::any_of(sound.rivals(scoped.file, {scenario}), [&](const Scoped* rival) {
      return rival->entry->scenario == scenario->name &&
             includes(scoped.entry->conditions, rival->entry->conditions);
    });
  });
  return shadowed ? Fault("dead entry: every hazard that it matches has an entry of its own") : std::nullopt;
}

void check_evidence(const Scoped& scoped, const Platforms& platforms, const SoundEntries& sound,
                    Problems& problems) {
  const Entry& entry = *scoped.entry;
  const Expectation& expected = entry.expectation;
  const auto cited = platforms.runs.find(expected.source);
  if (expected.evidence != Evidence::measured || cited == platforms.runs.end()) return;
  const Run& run = cited->second;
  const auto report = [&](std::string_view cause, const std::string& scenario = {}) {
    problems.push_back({expected.file, expected.line,
                        fmt::format("{} does not bear this entry out: {}", expected.source, cause),
                        scenario});
  };
  if (!run.complete || run.platform.injected()) {
    report(run.platform.injected() ? "that run was injected" : "that run was cut short");
    return;
  }
  if (!hold(entry.conditions, run.platform)) {
    report(fmt::format("its machine ({}) does not meet the entry's conditions", run.platform.headline()));
    return;
  }
  bool tested = false;
  for (const Scenario* scenario : scoped.covered) {
    const Result* result = run.find(scenario->name);
    if (result == nullptr) continue;
    const auto overridden = [&] {
      return std::ranges::any_of(sound.rivals(scoped.file, {scenario}), [&](const Scoped* rival) {
        return rival->entry->more_specific_than(entry) && hold(rival->entry->conditions, run.platform);
      });
    };
    for (const auto& [outcome, count] : result->counts) {
      if (!is_conclusive(outcome)) continue;
      tested = true;
      if (expected.allows(outcome) || (is_glob(entry.scenario) && overridden())) continue;
      report(fmt::format("it shows {} for '{}', not {}", name_of(outcome), scenario->name,
                         describe(expected.outcomes)),
             scenario->name);
    }
  }
  if (!tested) report(fmt::format("it has no conclusive result for '{}'", entry.scenario));
}

}  // namespace

Problems lint(const Platforms& platforms, const Catalog& catalog) {
  Problems problems;
  const auto passes = [&](const Scoped& scoped, const Fault& fault) {
    if (fault) problems.push_back({scoped.entry->expectation.file, scoped.entry->expectation.line, *fault});
    return !fault;
  };

  SoundEntries sound(platforms.files);
  for (std::size_t file = 0; file < platforms.files.size(); ++file) {
    for (const Entry& entry : platforms.files[file].entries) {
      Scoped scoped{&entry, file, covered_by(entry, catalog)};
      if (passes(scoped, scope_fault(scoped, catalog)) && passes(scoped, waiver_fault(scoped)) &&
          std::ranges::all_of(sound.rivals(file, scoped.covered), [&](const Scoped* earlier) {
            return passes(scoped, clash_fault(scoped, *earlier));
          })) {
        sound.add(std::move(scoped));
      }
    }
  }
  for (const Scoped& scoped : sound.all()) {
    if (passes(scoped, shadow_fault(scoped, sound))) check_evidence(scoped, platforms, sound, problems);
  }
  return problems;
}

}  // namespace headway
