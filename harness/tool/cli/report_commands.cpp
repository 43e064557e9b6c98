// The commands that read stored results.

#include "harness/tool/cli/report_commands.hpp"

#include "harness/base/support/json.hpp"
#include "harness/model/shards.hpp"
#include "harness/tool/cli/command_line.hpp"
#include "harness/tool/compare/comparison.hpp"
#include "harness/tool/report/report.hpp"
#include "harness/tool/report/wording.hpp"
#include "harness/tool/support/markup.hpp"

namespace headway::cli {
namespace {

using ReportWriter = std::string (*)(const Report&);

ReportWriter writer_for(const std::filesystem::path& out) {
  const std::string extension = lowercase(to_text(out.extension()));
  if (extension == ".html") return html_report;
  if (extension == ".md") return markdown_report;
  if (extension == ".xml") return [](const Report& report) { return junit_report(report.runs); };
  throw InputError(to_text(out) + ": the extension picks the format; use .html, .md or .xml");
}

std::vector<Reference> references_of(const Suite& suite) {
  return suite.references.empty() ? std::vector<Reference>() : load_references(suite.references);
}

/// The files need only be well formed: lint holds them against a catalog, which this build may lack.
std::vector<PlatformFile> well_formed_files(const std::filesystem::path& folder) {
  Platforms platforms = read_platforms(folder);
  platforms.refuse(platforms.problems);
  load_cited_runs(platforms);  // what cites an unreadable run is shown as not measured
  return std::move(platforms.files);
}

ExitStatus write_report(const Options& options) {
  const std::filesystem::path out = to_path(options.report.out);
  const ReportWriter write = writer_for(out);
  const auto load = [&](const std::string& path) {
    if (is_same_file(to_path(path), out))
      throw InputError(path + ": the report would overwrite these results");
    return load_run(to_path(path));
  };
  Report report;
  for (const std::string& path : options.results) report.runs.push_back(load(path));
  report.runs = merge_shards(std::move(report.runs));
  if (options.report.baseline) report.baseline = load(*options.report.baseline);
  const Suite suite = suite_of(options);
  report.references = references_of(suite);
  report.platforms = well_formed_files(platforms_folder(options, suite));

  write_output(out, write(report));
  if (options.report.annotate) say(annotations(report.runs));
  return ExitStatus::as_expected;
}

ExitStatus show_comparison(const Options& options) {
  const Run before = load_run(to_path(options.compare.before));
  const Run after = load_run(to_path(options.compare.after));
  const Comparison comparison = compare_runs(before, after);
  say(options.json ? to_json_document(comparison) : comparison_text(before, after));
  return comparison.exit_status();
}

void add_report(CommandLine& line) {
  Options& options = line.options;
  CLI::App& command =
      line.command(line.app, "report", "Write a report of one run, or the matrix of several", write_report);
  command.add_option("RESULTS", options.results, "results.json files; a run's shards are merged")->required();
  command.add_option("--out", options.report.out, "The report: .html, .md, or .xml for JUnit")
      ->type_name("FILE")
      ->required();
  command
      .add_option_function<std::string>(
          "--baseline", [&options](const std::string& path) { options.report.baseline = path; },
          "Add a comparison with this run")
      ->type_name("RESULTS");
  command.add_flag("--annotate", options.report.annotate,
                   "Print GitHub annotations for what needs attention");
  line.add_inputs(command);
}

void add_compare(CommandLine& line) {
  CLI::App& command =
      line.command(line.app, "compare", "Show what changed between two runs", show_comparison);
  command.add_option("OLD", line.options.compare.before, "The earlier results.json")->required();
  command.add_option("NEW", line.options.compare.after, "The later one")->required();
  line.add_json(command);
}

}  // namespace

void add_report_commands(CommandLine& line) {
  add_report(line);
  add_compare(line);
}

FailureFiles files_of_failure(const Result& result, const std::filesystem::path& folder) {
  const std::string stem =
      result.scenario.name + "-" + digest_of(result.generated_failure()->reproducer).substr(8);
  return {folder / to_path(stem + ".cu"), folder / to_path(stem + ".json")};
}

std::string failure_files_text(const Result& result, const std::filesystem::path& folder) {
  if (result.generated_failure() == nullptr) return {};
  const FailureFiles files = files_of_failure(result, folder);
  return "    program   " + log_text(to_text(files.reproducer)) + " (" +
         size_of(*result.generated_failure()) + ")\n    replay    headway explore --replay " +
         log_text(os::shell_word(to_text(files.replay))) + "\n";
}

void leave_reports(const Inputs& inputs, const Run& run, const std::filesystem::path& folder,
                   Edition edition) {
  const auto leave = [&](const std::filesystem::path& path, const auto& write) {
    if (std::error_code absent; edition == Edition::so_far && is_fifo(path, absent)) return;
    try {
      os::write_file(path, write());
    } catch (const InputError& error) {
      // An earlier report of this run would tell of less than has happened.
      std::error_code already_told;
      if (is_regular_file(symlink_status(path, already_told))) remove(path, already_told);
      complain("no " + to_text(path.filename()) + ": " + error.what());
    }
  };
  leave(folder / "junit.xml", [&] { return junit_report({run}); });
  leave(folder / "report.html", [&] {
    return html_report({{run}, std::nullopt, references_of(inputs.suite), inputs.platforms.files});
  });
  for (const Result& result : run.results) {
    const explore::Failure* failure = result.generated_failure();
    // A resumed run's names come from its file, and this one becomes part of a path.
    if (failure == nullptr || inputs.suite.catalog.find(result.scenario.name) == nullptr) continue;
    const FailureFiles files = files_of_failure(result, folder);
    leave(files.reproducer, [&] { return failure->reproducer; });
    leave(files.replay, [&] { return explore::failure_document(*failure); });
  }
}

}  // namespace headway::cli
