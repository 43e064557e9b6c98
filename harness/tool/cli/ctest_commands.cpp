#include <fmt/format.h>

#include <algorithm>

#include "harness/base/support/error.hpp"
#include "harness/tool/cli/commands.hpp"
#include "harness/tool/cli/report_commands.hpp"
#include "harness/tool/report/terminal.hpp"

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

std::shared_ptr<DriverHolder> holder_between_steps(const Inputs& inputs, const std::filesystem::path& folder,
                                                   const Options& options) {
  std::vector<std::string> arguments{"ctest",   "hold",
                                     "--token", options.token,
                                     "--out",   to_text(absolute(folder)),
                                     "--owner", os::parent_identity(),
                                     "--probe", to_text(inputs.suite.probe)};
  if (!options.device.empty()) arguments.insert(arguments.end(), {"--device", options.device});
  return std::make_shared<DetachedHolder>(Lease{RunFolder::lease_path(folder), options.token}, arguments);
}

SessionSettings settings_with(std::shared_ptr<DriverHolder> holder, const Options& options) {
  SessionSettings settings = settings_of(options);
  settings.holder = std::move(holder);
  return settings;
}

/// One process's hold on a run that spans many: the one that the fixture's setup began, or one GPU's part.
struct JoinedRun {
  JoinedRun(const Inputs& inputs, const std::filesystem::path& path, const Options& options)
      : folder(path, RunFolder::Sharing::in_turns),
        holder(holder_between_steps(inputs, path, options)),
        session(inputs.suite, inputs.platforms, folder, settings_with(holder, options)) {}

  [[nodiscard]] bool join(const std::string& token) {
    const auto machine = folder.shared(token);
    if (machine) session.join(*machine);
    return machine.has_value();
  }

  RunFolder folder;
  std::shared_ptr<DriverHolder> holder;
  Session session;
};

/// The run that the fixture's setup began.
struct WholeRun : JoinedRun {
  WholeRun(const Inputs& inputs, const Options& options) : JoinedRun(inputs, to_path(options.out), options) {
    if (join(options.token)) return;
    holder->release();
    throw InputError(
        options.out +
        ": this ctest run cannot go on: headway.begin did not run, an earlier test could not use "
        "its GPU or could not store its result, or another run has taken the folder");
  }
};

/// The options, with the GPU that ctest allocated as the device.
Options on_allocated_gpu(Options options) {
  const auto allocated = gpu_from_ctest();
  if (allocated && !options.device.empty())
    throw InputError("HEADWAY_DEVICE and a resource spec file both pick the GPU; leave one out");
  options.device = allocated.value_or(options.device);
  return options;
}

/// Runs the scenario in its GPU's own part of the run, so that the whole stays free for the other GPUs.
void attempt_in_part(const Inputs& inputs, const Options& options, const Run& whole,
                     const Scenario& scenario) {
  JoinedRun part(inputs, RunFolder::part_path(to_path(options.out), options.device), options);
  if (!part.join(options.token)) {
    part.session.begin({}, whole.options);
    part.folder.share(options.token, part.session.machine());
  }
  const Machine& machine = part.session.machine();
  if (const auto unlike = differences(machine.fingerprint, whole.platform); !unlike.empty()) {
    throw InputError(
        fmt::format("device {} is unlike the GPU that this run began on: {}. A run describes one platform: "
                    "list only like "
                    "GPUs in the resource spec file, and run the others with HEADWAY_DEVICE",
                    options.device, machine.problem.empty() ? join(unlike, "; ") : machine.problem));
  }
  part.session.attempt(scenario);
}

/// Leaves `whole` joined, with the attempt in it.
void attempt(const Inputs& inputs, const Options& options, const Scenario& scenario,
             std::optional<WholeRun>& whole) {
  try {
    if (gpu_from_ctest()) {
      const Run so_far = whole->session.run();
      whole.reset();
      attempt_in_part(inputs, options, so_far, scenario);
      whole.emplace(inputs, options);
      whole->session.gather_parts();
    } else {
      whole->session.attempt(scenario);
    }
  } catch (...) {
    if (!whole) whole.emplace(inputs, options);
    whole->folder.end_sharing();  // or the cleanup would call the run complete without this result
    throw;
  }
}

ExitStatus decline_after_lost_gpu(Session& session, const Scenario& scenario) {
  const Run& run = session.run();
  std::vector<std::string> owed = run.not_run;
  if (run.find(scenario.name) == nullptr && std::ranges::count(owed, scenario.name) == 0)
    owed.push_back(scenario.name);
  session.owe(owed);
  say_to_ctest(fmt::format("not run: the GPU stopped answering after {}\n", run.stopped_after));
  return run.stopped_after == scenario.name ? ExitStatus::gpu_lost : ExitStatus::nothing_ran;
}

}  // namespace

ExitStatus ctest_begin(const Options& options) {
  const Inputs inputs(options);
  JoinedRun run(inputs, to_path(options.out), on_allocated_gpu(options));
  inputs.platforms.refuse(problems_of(inputs.platforms, ""));
  // Under --repeat, ctest repeats fixtures too.
  if (!run.join(options.token)) {
    run.session.begin(inputs.suite.catalog.scenarios(), options.run, options.shard.value_or(Shard{}));
    run.folder.share(options.token, run.session.machine());
    // Each part holds its own GPU's driver, from its first step.
    if (run.session.machine().state == GpuState::ready && !gpu_from_ctest()) run.holder->hold();
    leave_reports(inputs, run.session.run(), to_path(options.out));
  }
  say_to_ctest(terminal::fingerprint(run.session.machine().fingerprint) +
               printable(run.session.machine().problem));
  return ExitStatus::as_expected;
}

ExitStatus ctest_step(const Options& options) {
  const Options own = on_allocated_gpu(options);
  const Inputs inputs(own, suite_of(own), own.scenario);
  std::optional<WholeRun> whole(std::in_place, inputs, own);
  const Scenario& scenario = inputs.suite.catalog.at(own.scenario);
  if (!whole->session.run().stopped_after.empty()) return decline_after_lost_gpu(whole->session, scenario);

  attempt(inputs, own, scenario, whole);
  const Run& run = whole->session.run();
  // All attempts so far, merged: `ctest --repeat until-pass` would forget a failure once one passes.
  const Result& result = *run.find(scenario.name);
  say_to_ctest(fmt::format("{}: {}\n{}", scenario.name, terminal::verdict_line(result, run.options),
                           terminal::explanation(result, rerun_command(own, run.options, scenario.name))));
  // ctest may stop here, without the cleanup.
  if (fails(result, run.options)) leave_reports(inputs, run, to_path(own.out));
  if (result.gpu_lost) {
    // Only ctest knows what it selected, so each later step adds itself. Gathering saw to that for a part.
    if (!gpu_from_ctest()) whole->session.owe({});
    return ExitStatus::gpu_lost;
  }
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
  WholeRun joined(inputs, options);
  joined.holder->release();
  for (const std::filesystem::path& path : joined.folder.parts()) {
    JoinedRun part(inputs, path, options);
    part.holder->release();
    std::ignore = part.join(options.token);  // which counts the attempt of a step that was killed
  }
  joined.session.gather_parts();
  joined.session.finish();
  joined.folder.remove_parts();
  const Run& run = joined.session.run();
  const std::string summary = fmt::format("{}Results: {}\n", terminal::summary(run),
                                          printable(to_text(joined.folder.results_path())));
  say_to_ctest(summary);
  os::replace_file(to_path(options.out) / "summary.txt", summary);
  leave_reports(inputs, run, to_path(options.out));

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
