#include <fmt/format.h>

#include <algorithm>

#include "harness/base/support/error.hpp"
#include "harness/tool/cli/commands.hpp"
#include "harness/tool/cli/report_commands.hpp"
#include "harness/tool/report/terminal.hpp"

namespace headway::cli {
namespace {

void run_what_is_owed(Session& session, const Inputs& inputs, const Options& options) {
  const Catalog& catalog = inputs.suite.catalog;
  const Run& run = session.run();
  const std::vector<std::string> owed = run.not_run;
  std::size_t width = 0;
  for (const std::string& name : owed) width = std::max(width, catalog.at(name).name.size());
  const std::string total = std::to_string(owed.size());
  // Without a GPU every scenario has the same story, which the summary tells once.
  const bool show = session.machine().state == GpuState::ready;

  for (std::size_t index = 0; index < owed.size() && run.stopped_after.empty(); ++index) {
    const std::string& name = owed[index];
    if (show) say(fmt::format("[{:>{}}/{}] {:<{}}  ", index + 1, total.size(), total, name, width));
    const auto start = Clock::now();
    while (std::ranges::count(run.not_run, name) != 0) session.attempt(catalog.at(name));
    if (!show) continue;

    const Result& result = *run.find(name);
    say(fmt::format("{:6.2f} s  {}\n", since(start).count(), terminal::verdict_line(result, run.options)));
    if (fails(result, run.options)) leave_reports(inputs, run, to_path(options.out));  // in case of a kill
    if (terminal::needs_attention(result, run.options))
      say(terminal::explanation(result, rerun_command(options, run.options, name)) +
          failure_files_text(result, to_path(options.out)));
  }
}

}  // namespace

ExitStatus run(const Options& options) {
  Suite suite = suite_of(options);
  if (suite.catalog.scenarios().empty()) return excuse_empty_suite(options);
  const Inputs inputs(options, std::move(suite));
  inputs.platforms.refuse(inputs.platforms.problems);
  const std::vector<Scenario> plan = inputs.suite.catalog.select(options.globs);

  const RunFolder folder(to_path(options.out));
  Session session(inputs.suite, inputs.platforms, folder, settings_for_run(options, inputs.suite));
  if (options.resume) {
    session.resume(options.globs.empty() ? std::vector<Scenario>() : plan, options.run, options.shard);
    const bool work_remains = !session.run().complete || !options.globs.empty();
    if (work_remains && session.machine().state != GpuState::ready) {
      complain("cannot resume: " + session.machine().problem);
      return ExitStatus::gpu_lost;
    }
  } else {
    session.begin(plan, options.run, options.shard.value_or(Shard{}));
  }
  leave_reports(inputs, session.run(), to_path(options.out));

  try {
    run_what_is_owed(session, inputs, options);
    session.finish();
  } catch (const Interrupted&) {
    say("interrupted\n");
  } catch (const InputError&) {
    say("\n" + terminal::summary(session.run()));  // the disk may not have taken the last result
    leave_reports(inputs, session.run(), to_path(options.out));
    throw;
  }
  leave_reports(inputs, session.run(), to_path(options.out));
  say(fmt::format("\n{}Results: {}\n", terminal::summary(session.run()),
                  printable(to_text(folder.results_path()))));
  if (!session.run().complete)
    say(fmt::format("To go on, add --resume --out {}\n", os::shell_word(options.out)));
  return exit_status(session.run());
}

}  // namespace headway::cli
