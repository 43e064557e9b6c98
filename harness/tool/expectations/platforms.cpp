#include "harness/tool/expectations/platforms.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/support/error.hpp"
#include "harness/base/support/input_file.hpp"
#include "harness/tool/expectations/lint.hpp"

namespace headway {
namespace {

constexpr Mebibytes largest_platform_file{1};

std::vector<std::filesystem::path> platform_paths(const std::filesystem::path& folder) {
  std::error_code error;
  std::vector<std::filesystem::path> paths;
  for (const auto& item : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = lowercase(to_text(item.path().filename()));
    // Editors and archivers leave hidden twins such as ._linux.toml.
    if (name.ends_with(".toml") && !name.starts_with('.')) paths.push_back(item.path());
  }
  if (error)
    throw InputError(
        fmt::format("{}: cannot read the platforms folder: {}", to_text(folder), error.message()));
  std::ranges::sort(paths);
  return paths;
}

std::set<std::string> tested_by(const Run& run, const Entry& entry) {
  std::set<std::string> names;
  for (const Result& result : run.results) {
    if (glob_matches(entry.scenario, result.scenario.name) && result.tested())
      names.insert(result.scenario.name);
  }
  return names;
}

/// A waiver for some drivers does not excuse a libcuda from outside them, unless it says which libcuda it
/// means.
bool is_for_another_libcuda(const Entry& entry, const Fingerprint& machine) {
  if (entry.expectation.bug.empty() ||
      std::ranges::count(entry.conditions, "user_mode_driver", &Condition::key) != 0)
    return false;
  Fingerprint of_that_libcuda = machine;
  of_that_libcuda.set("driver", machine.likeliest("user_mode_driver"));
  return !hold(entry.conditions, of_that_libcuda);
}

void sort_by_place(Problems& problems) {
  std::ranges::stable_sort(problems, {},
                           [](const Problem& problem) { return std::tie(problem.file, problem.line); });
}

std::string caveat(const Platforms& platforms, const Expectation& expected, const Scenario& scenario,
                   const Fingerprint& machine) {
  if (expected.evidence != Evidence::measured)
    return fmt::format("the entry is {}, not measured", name_of(expected.evidence));
  const auto cited = platforms.runs.find(expected.source);
  const Result* result = cited == platforms.runs.end() ? nullptr : cited->second.find(scenario.name);
  if (result == nullptr || !result->tested()) return "the entry's run did not test this scenario";
  const auto unlike = unlikeness(machine, cited->second.platform);
  return unlike.empty() ? "" : "this machine is unlike the one measured: " + join(unlike, "; ");
}

}  // namespace

std::vector<const Entry*> Platforms::winners(const Scenario& scenario, const Fingerprint& machine) const {
  std::vector<const Entry*> matching;
  for (const PlatformFile& file : files) {
    if (!hold(file.match, machine)) continue;
    for (const Entry& entry : file.entries) {
      if (entry.covers(scenario) && hold(entry.conditions, machine) &&
          !is_for_another_libcuda(entry, machine))
        matching.push_back(&entry);
    }
  }
  std::vector<const Entry*> unbeaten;
  std::ranges::copy_if(matching, std::back_inserter(unbeaten), [&](const Entry* entry) {
    return std::ranges::none_of(matching,
                                [&](const Entry* rival) { return rival->more_specific_than(*entry); });
  });
  return unbeaten;
}

std::optional<Expectation> Platforms::expect(const Scenario& scenario, const Fingerprint& machine) const {
  std::optional<Expectation> best;
  // They agree on the outcome, so take the one with the most force.
  const auto weakness = [](const Expectation& expected) {
    return std::pair(!expected.caveat.empty(), expected.evidence);
  };
  for (const Entry* entry : winners(scenario, machine)) {
    Expectation candidate = entry->expectation;
    candidate.caveat = caveat(*this, candidate, scenario, machine);
    candidate.evidence = entry->evidence_for(scenario);
    if (!best || weakness(candidate) < weakness(*best)) best = std::move(candidate);
  }
  return best;
}

std::string Platforms::describe(const Problem& problem) const {
  if (problem.line == 0) return problem.cause;
  return fmt::format("{}:{}: {}", to_text(folder / to_path(problem.file)), problem.line, problem.cause);
}

void Platforms::refuse(const Problems& found) const {
  if (found.empty()) return;
  constexpr std::size_t most_shown = 100;
  std::string message =
      fmt::format("{} {} in the platform files", found.size(), found.size() == 1 ? "problem" : "problems");
  for (std::size_t index = 0; index < std::min(found.size(), most_shown); ++index) {
    message += "\n" + replace_all(describe(found[index]), "\n", "\\n");
  }
  throw InputError(message);
}

PlatformFile read_platform_file(const std::filesystem::path& path, Problems& problems) {
  return parse_platform_file(to_text(path.filename()), read_input_file(path, largest_platform_file),
                             problems);
}

Platforms read_platforms(const std::filesystem::path& folder) {
  Platforms platforms{.folder = folder};
  for (const std::filesystem::path& path : platform_paths(folder)) {
    try {
      platforms.files.push_back(read_platform_file(path, platforms.problems));
    } catch (const InputError& error) {
      platforms.problems.push_back({to_text(path.filename()), 0, error.what()});
    }
  }
  sort_by_place(platforms.problems);
  return platforms;
}

void load_cited_runs(Platforms& platforms, const Scenario* only) {
  std::set<std::string> tried;
  for (PlatformFile& file : platforms.files) {
    for (Entry& entry : file.entries) {
      const Expectation& expected = entry.expectation;
      if (expected.evidence != Evidence::measured || expected.source.empty()) continue;
      if (only != nullptr && !entry.covers(*only)) continue;
      try {
        if (tried.insert(expected.source).second)
          platforms.runs.emplace(expected.source, load_run(platforms.folder / to_path(expected.source)));
      } catch (const InputError& error) {
        platforms.problems.push_back(
            {file.name, expected.line, fmt::format("the cited run cannot be read: {}", error.what())});
      }
      const auto cited = platforms.runs.find(expected.source);
      entry.tested =
          cited == platforms.runs.end() ? std::set<std::string>() : tested_by(cited->second, entry);
    }
  }
}

Platforms load_platforms(const std::filesystem::path& folder, const Catalog& catalog, const Scenario* only) {
  Platforms platforms = read_platforms(folder);
  load_cited_runs(platforms, only);
  std::ranges::move(lint(platforms, catalog), std::back_inserter(platforms.problems));
  sort_by_place(platforms.problems);
  return platforms;
}

}  // namespace headway
