#include <fmt/format.h>

#include <algorithm>

#include "harness/base/support/error.hpp"
#include "harness/tool/cli/commands.hpp"
#include "harness/tool/cli/report_commands.hpp"
#include "harness/tool/report/terminal.hpp"
#include "harness/tool/run/stepwise_run.hpp"

namespace headway::cli {
namespace {

/// An entry that its run does not bear out fails the test of its own scenario; any other problem fails the
/// setup.
Problems problems_of(const Platforms& platforms, const std::string& scenario) {
  Problems found;
  std::ranges::copy_if(platforms.problems, std::back_inserter(found),
                       [&](const Problem& problem) { return problem.unproven_scenario == scenario; });
  return found;
}

/// The options, with the GPU that ctest allocated as the device.
Options on_allocated_gpu(Options options) {
  const auto allocated = gpu_from_ctest();
  if (allocated && !options.device.empty())
    throw InputError("HEADWAY_DEVICE and a resource spec file both pick the GPU; leave one out");
  options.device = allocated.value_or(options.device);
  return options;
}

StepwiseRun stepwise_run(const Inputs& inputs, const Options& options) {
  return {inputs.suite,
          inputs.platforms,
          {to_path(options.out), options.token, gpu_from_ctest().has_value(), settings_of(options)}};
}

/// Returns the summary, which ctest would hide if its test passes.
std::string leave_summary(const Inputs& inputs, const StepwiseRun& steps, const Options& options) {
  std::string summary = fmt::format("{}Results: {}\n", terminal::summary(steps.run()),
                                    log_text(to_text(steps.folder().results_path())));
  os::write_file(to_path(options.out) / "summary.txt", summary);
  leave_reports(inputs, steps.run(), to_path(options.out), Edition::last);
  return summary;
}

/// An obstacle ends the run, so headway.end will not sum it up.
const Result& attempt_or_sum_up(const Inputs& inputs, StepwiseRun& steps, const Options& options) try {
  return steps.attempt(inputs.suite.catalog.at(options.scenario));
} catch (const Obstructed&) {
  leave_summary(inputs, steps, options);
  throw;
}

}  // namespace

ExitStatus ctest_begin(const Options& options) {
  const Inputs inputs(options);
  StepwiseRun steps = stepwise_run(inputs, on_allocated_gpu(options));
  inputs.platforms.refuse(problems_of(inputs.platforms, ""));
  try {
    if (steps.begin(options.run, options.shard.value_or(Shard{})))
      leave_reports(inputs, steps.run(), to_path(options.out));
  } catch (const Obstructed&) {
    leave_summary(inputs, steps, options);
    throw;
  }
  say_to_ctest(terminal::fingerprint(steps.machine().fingerprint) + log_text(steps.machine().problem));
  return ExitStatus::as_expected;
}

ExitStatus ctest_step(const Options& options) {
  RunFolder::note_selected(to_path(options.out), options.token, options.scenario);
  const Options own = on_allocated_gpu(options);
  const Inputs inputs(own, suite_of(own), own.scenario);
  StepwiseRun steps = stepwise_run(inputs, own);
  steps.join();
  const Scenario& scenario = inputs.suite.catalog.at(own.scenario);
  if (const std::string last = steps.run().stopped_after; !last.empty()) {
    say_to_ctest(fmt::format("not run: the GPU stopped answering after {}\n", last));
    return last == scenario.name ? ExitStatus::gpu_lost : ExitStatus::nothing_ran;
  }

  // All attempts so far, merged: `ctest --repeat until-pass` would forget a failure once one passes.
  const Result& result = attempt_or_sum_up(inputs, steps, own);
  const Run& run = steps.run();
  say_to_ctest(fmt::format("{}: {}\n{}", scenario.name, terminal::verdict_line(result, run.options),
                           terminal::explanation(result, rerun_command(own, run.options, scenario.name)) +
                               failure_files_text(result, to_path(own.out))));
  // ctest may stop here, without the cleanup.
  if (fails(result, run.options)) leave_reports(inputs, run, to_path(own.out));
  if (result.gpu_lost) return ExitStatus::gpu_lost;
  inputs.platforms.refuse(problems_of(inputs.platforms, scenario.name));
  if (fails(result, run.options)) return ExitStatus::failed;
  if (result.verdict == Verdict::skipped) return ExitStatus::nothing_ran;
  if (result.seen.outcome != Outcome::pass || result.verdict != Verdict::expected) {
    say(fmt::format("<CTestLabel>{} {}</CTestLabel>\n", name_of(result.verdict),
                    name_of(result.seen.outcome)));
  }
  return ExitStatus::as_expected;
}

ExitStatus ctest_end(const Options& options) {
  const Inputs inputs(options);
  StepwiseRun steps = stepwise_run(inputs, options);
  steps.join();
  steps.end();
  const Run& run = steps.run();
  say_to_ctest(leave_summary(inputs, steps, options));

  // A failing scenario has a red test of its own. This one fails for what no other test shows.
  const ExitStatus status = exit_status(run);
  return status == ExitStatus::failed && decide(run) == Decision::not_qualified ? ExitStatus::as_expected
                                                                                : status;
}

ExitStatus ctest_hold(const Options& options) {
  AttachedHolder holder(to_path(options.probe), settings_of(options).device);
  hold_while_leased(holder, {RunFolder::lease_path(to_path(options.out)), options.token}, options.owner);
  return ExitStatus::as_expected;
}

}  // namespace headway::cli
