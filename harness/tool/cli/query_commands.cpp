// The commands that run no scenario.

#include <fmt/format.h>

#include "harness/base/support/json.hpp"
#include "harness/tool/cli/commands.hpp"
#include "harness/tool/report/terminal.hpp"

namespace headway::cli {
namespace {

/// The machine that a platform file describes, as far as its [match] pins one down.
Fingerprint typical_machine(const std::filesystem::path& path) {
  Platforms alone{.folder = path.parent_path()};
  const PlatformFile file = read_platform_file(path, alone.problems);
  alone.refuse(alone.problems);
  Fingerprint machine;
  for (const Condition& condition : file.match) {
    if (const auto* choices = std::get_if<Choices>(&condition.allowed))
      machine.set(condition.key, *choices->begin());
  }
  if (!hold(file.match, machine)) {
    throw InputError(to_text(path) +
                     ": its [match] has a version range, so it names no one machine; give a fingerprint");
  }
  return machine;
}

Fingerprint load_fingerprint(const std::filesystem::path& path) {
  if (lowercase(to_text(path.extension())) == ".toml") return typical_machine(path);
  const Json json = read_json_file(path);
  if (json.contains("format") || json.contains("results")) return load_run(path).platform;
  return reading(to_text(path), [&] { return json.get<Fingerprint>(); });
}

Fingerprint this_machine(const Suite& suite, const SessionSettings& settings) {
  const Machine machine = examine_machine(suite.probe, settings.timeouts, settings.device);
  if (machine.state != GpuState::ready) complain(machine.problem);
  return machine.fingerprint;
}

Json expectation_json(const Scenario& scenario, const std::optional<Expectation>& expected,
                      const Platforms& platforms) {
  if (expected) {
    Json json = *expected;
    json["file"] = to_text(platforms.folder / to_path(expected->file));
    return json;
  }
  const bool guarantee = scenario.kind == Kind::guarantee;
  return {{"outcomes", guarantee ? Json::array({Outcome::pass}) : Json::array()},
          {"evidence", guarantee ? Json("guaranteed") : Json()},
          {"file", nullptr},
          {"line", nullptr}};
}

ExitStatus list_coverage(const Options& options) {
  const Inputs inputs(options);
  inputs.platforms.refuse(inputs.platforms.problems);
  if (inputs.suite.references.empty()) throw InputError("this suite has no list of clauses");
  std::vector<const Run*> runs;
  runs.reserve(inputs.platforms.runs.size());
  for (const auto& [source, run] : inputs.platforms.runs) runs.push_back(&run);
  const Coverage coverage =
      measure_coverage(load_references(inputs.suite.references), inputs.suite.catalog.scenarios(), runs);

  if (options.page) {
    say(reference_page(*options.page, inputs.suite.catalog, inputs.platforms, coverage));
  } else {
    say(options.json ? to_json_document(coverage) : terminal::coverage(coverage));
  }
  for (const std::string& gap : coverage.gaps) complain(gap);
  return coverage.gaps.empty() ? ExitStatus::as_expected : ExitStatus::failed;
}

}  // namespace

ExitStatus platform(const Options& options) {
  const Machine machine =
      examine_machine(suite_of(options).probe, options.session.timeouts, settings_of(options).device);
  say(options.json ? to_json_document(machine.fingerprint) : terminal::fingerprint(machine.fingerprint));
  if (machine.state != GpuState::ready) complain(machine.problem);
  return machine.state == GpuState::ready || machine.state == GpuState::absent ? ExitStatus::as_expected
                                                                               : ExitStatus::failed;
}

ExitStatus list(const Options& options) {
  if (options.coverage || options.page) return list_coverage(options);
  if (options.recorded) {
    const Inputs inputs(options);
    inputs.platforms.refuse(inputs.platforms.problems);
    say(terminal::recorded_platforms(inputs.platforms, inputs.suite.catalog.select(options.globs)));
    return ExitStatus::as_expected;
  }
  const std::vector<Scenario> scenarios =
      options.shard.value_or(Shard{}).part_of(suite_of(options).catalog.select(options.globs));
  if (scenarios.empty()) complain(no_scenarios);
  say(options.json ? to_json_document(scenarios) : terminal::catalog(scenarios));
  return ExitStatus::as_expected;
}

ExitStatus expect(const Options& options) {
  const Inputs inputs(options);
  inputs.platforms.refuse(inputs.platforms.problems);
  const Scenario& scenario = inputs.suite.catalog.at(options.scenario);
  const Fingerprint machine = options.platform.empty() ? this_machine(inputs.suite, settings_of(options))
                                                       : load_fingerprint(to_path(options.platform));
  const auto expected = inputs.platforms.expect(scenario, machine);
  say(options.json ? to_json_document(expectation_json(scenario, expected, inputs.platforms))
                   : terminal::expectation(scenario, expected));
  return ExitStatus::as_expected;
}

ExitStatus lint(const Options& options) {
  const Inputs inputs(options);
  inputs.platforms.refuse(inputs.platforms.problems);
  std::size_t entries = 0;
  for (const PlatformFile& file : inputs.platforms.files) entries += file.entries.size();
  const std::string digest = catalog_of(inputs.suite).digest;
  say(fmt::format("The catalog's digest is {}.\n", digest));
  for (const auto& [source, run] : inputs.platforms.runs) {
    if (run.catalog.digest != digest)
      say(log_text(fmt::format("Note: {} is not of this build: {}.\n", source,
                               digest_mismatch(run.catalog.digest, digest))));
  }
  say(fmt::format("No problems. Files: {}; entries: {}; runs cited: {}.\n", inputs.platforms.files.size(),
                  entries, inputs.platforms.runs.size()));
  return ExitStatus::as_expected;
}

}  // namespace headway::cli
