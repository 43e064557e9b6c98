#include <fmt/format.h>

#include "harness/base/support/error.hpp"
#include "harness/base/support/input_file.hpp"
#include "harness/tool/cli/commands.hpp"
#include "harness/tool/record/files.hpp"

namespace headway::cli {

ExitStatus record(const Options& options) {
  const std::filesystem::path path = to_path(options.results.at(0));
  const Run run = load_run(path);
  if (const auto reason = reason_not_to_record(run)) throw InputError(to_text(path) + ": " + *reason);
  const Suite suite = suite_of(options);
  if (suite.catalog.scenarios().empty()) throw InputError(no_scenarios);
  const Platforms platforms =
      load_platforms(platforms_folder(options, suite), suite.catalog);  // may be empty
  const FolderContents contents = read_contents(platforms);
  const RecordPlan plan = plan_record(run, read_file(path), platforms, contents, suite.catalog);
  if (!options.dry_run) apply_changes(platforms.folder, contents, plan.changes);

  for (const std::string& note : plan.notes) say(log_text(note) + "\n");
  if (options.dry_run) {
    for (const FileChange& change : plan.changes) say(log_text(replace_all(change.diff, "\r\n", "\n")));
  }
  const char* const done = options.dry_run ? "Dry run: nothing was written to" : "Recorded in";
  say(fmt::format("{} {}\n", plan.changes.empty() ? "Nothing to change in" : done,
                  log_text(to_text(platforms.folder))));
  for (const std::string& line : plan.left_out) complain("not recorded: " + line);
  return plan.left_out.empty() ? ExitStatus::as_expected : ExitStatus::failed;
}

}  // namespace headway::cli
