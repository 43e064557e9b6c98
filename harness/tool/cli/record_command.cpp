#include <fmt/format.h>

#include "harness/base/support/error.hpp"
#include "harness/tool/cli/commands.hpp"
#include "harness/tool/record/files.hpp"

namespace headway::cli {

ExitStatus record(const Options& options) {
  const std::filesystem::path path = to_path(options.results.at(0));
  const Run run = load_run(path);
  if (const auto reason = reason_not_to_record(run)) throw InputError(to_text(path) + ": " + *reason);
  const Inputs inputs(options);
  const FolderContents contents = read_contents(inputs.platforms);
  const RecordPlan plan =
      plan_record(run, read_recordable_file(path), inputs.platforms, contents, inputs.suite.catalog);
  if (!options.dry_run) apply_changes(inputs.platforms.folder, contents, plan.changes);

  for (const std::string& note : plan.notes) say(printable(note) + "\n");
  if (options.dry_run) {
    for (const FileChange& change : plan.changes) say(printable(replace_all(change.diff, "\r\n", "\n")));
  }
  const char* const done = options.dry_run ? "Dry run: nothing was written to" : "Recorded in";
  say(fmt::format("{} {}\n", plan.changes.empty() ? "Nothing to change in" : done,
                  printable(to_text(inputs.platforms.folder))));
  for (const std::string& line : plan.left_out) complain("not recorded: " + line);
  return plan.left_out.empty() ? ExitStatus::as_expected : ExitStatus::failed;
}

}  // namespace headway::cli
