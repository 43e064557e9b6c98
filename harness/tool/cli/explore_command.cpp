// `headway explore`: the explore.* scenarios, for as long as the user likes, or one saved failure again.

#include <fmt/format.h>

#include "harness/base/support/json.hpp"
#include "harness/tool/cli/command_line.hpp"
#include "harness/tool/cli/report_commands.hpp"
#include "harness/tool/report/terminal.hpp"
#include "harness/tool/report/wording.hpp"
#include "harness/tool/support/markup.hpp"

namespace headway::cli {
namespace {

using namespace std::chrono_literals;

/// Tells the workers how long to go on for, or what to replay.
void instruct_workers(const ExploreOptions& options, const std::vector<Scenario>& plan,
                      SessionSettings& settings) {
  std::optional<Seconds> each;
  if (options.duration) each = *options.duration / static_cast<double>(plan.size());
  if (!options.replay.empty()) {
    settings.environment[explore::replay_variable] = to_text(absolute(to_path(options.replay)));
    each = options.duration.value_or(3s);
  }
  if (!each) return;
  settings.environment[explore::seconds_variable] = std::to_string(each->count());
  settings.timeouts.scenario = plan.front().timeout + *each;
}

/// What the running scenario has said so far. It shows progress, and is what an interrupt leaves.
struct News {
  const Scenario* scenario = nullptr;
  std::optional<explore::Exploration> latest;
  Clock::time_point next_line = from_now(5s);

  void take(const explore::Exploration& so_far) {
    latest = so_far;
    if (so_far.failure && !so_far.failure->shrunk) {
      complain(fmt::format("{}: a program failed after {:.1f} s", scenario->name, so_far.seconds));
    } else if (!so_far.failure && Clock::now() >= next_line) {
      next_line = from_now(10s);
      complain(fmt::format("{}: {} in {:.0f} s so far", scenario->name, counted(so_far.calls, "call"),
                           so_far.seconds));
    }
  }

  [[nodiscard]] Observation as_interrupted() const {
    return {.outcome = latest->failure ? Outcome::wrong : Outcome::inconclusive,
            .where = latest->failure ? latest->failure->headline() : "it was interrupted",
            .seconds = Seconds(latest->seconds),
            .exploration = latest};
  }
};

Json exploration_document(const Run& run, const std::filesystem::path& folder) {
  const explore::Exploration all = explored_in(run);
  Json json = {{"programs", all.programs},
               {"calls", all.calls},
               {"seconds", to_milliseconds_precision(Seconds(all.seconds))},
               {"failures", Json::array()},
               {"tested_edges", all.tested_edges()},
               {"tested_combinations", all.power.size()},
               {"combinations", explore::all_cells().size()}};
  for (const Result& result : run.results) {
    if (!fails(result, run.options)) continue;
    Json& entry = json["failures"].emplace_back(Json{{"clause", nullptr},
                                                     {"calls", nullptr},
                                                     {"reproducer", nullptr},
                                                     {"replay", nullptr},
                                                     {"scenario", result.scenario.name},
                                                     {"where", result.seen.where}});
    if (const explore::Failure* failure = result.generated_failure()) {
      const FailureFiles files = files_of_failure(result, folder);
      entry.update({{"clause", null_if_empty(failure->clause)},
                    {"calls", explore::count_calls(failure->program)},
                    {"reproducer", to_text(files.reproducer)},
                    {"replay", to_text(files.replay)}});
    }
  }
  return json;
}

std::string exploration_lines(const Result& result, const RunOptions& options,
                              const std::filesystem::path& folder) {
  std::string text = fmt::format("{}: {}", result.scenario.name, terminal::verdict_line(result, options));
  const auto& explored = result.seen.exploration;
  text += explored ? fmt::format(", {} in {:.1f} s\n", counted(explored->calls, "call"), explored->seconds)
                   : "\n";
  if (!result.seen.where.empty()) text += fmt::format("    {}\n", log_text(result.seen.where));
  return text + failure_files_text(result, folder);
}

std::string exploration_conclusion(const Run& run) {
  const std::string totals = exploration_totals(explored_in(run)) + "\n";
  switch (exit_status(run)) {
    case ExitStatus::as_expected:
      return totals +
             (explored_in(run).programs == 0 ? "Nothing was tested.\n" : "No promise was seen broken.\n");
    case ExitStatus::nothing_ran: return "Nothing could run.\n";
    case ExitStatus::interrupted: return totals + "It was interrupted.\n";
    case ExitStatus::gpu_lost: return totals + "FAILED: the GPU stopped answering.\n";
    default: return totals + "FAILED\n";
  }
}

ExitStatus run_exploration(const Options& options) {
  if (!options.explore.replay.empty()) explore::load_failing_program(to_path(options.explore.replay));
  Suite suite = suite_of(options);
  if (suite.catalog.scenarios().empty()) return excuse_empty_suite(options);
  const Inputs inputs(options, std::move(suite));
  inputs.platforms.refuse(inputs.platforms.problems);
  std::vector<Scenario> plan = inputs.suite.catalog.select({std::string(explore::scenario_area) + ".*"});
  if (!options.explore.replay.empty()) plan.resize(1);

  SessionSettings settings = settings_for_run(options, inputs.suite);
  instruct_workers(options.explore, plan, settings);
  News news;
  settings.on_explored = [&](const explore::Exploration& so_far) { news.take(so_far); };

  const std::filesystem::path out = to_path(options.explore.out);
  const RunFolder folder(out);
  Session session(inputs.suite, inputs.platforms, folder, settings);
  session.begin(plan, options.run);
  const Run& run = session.run();
  const auto tell = [&](const Result& result) {
    if (fails(result, run.options)) leave_reports(inputs, run, out);  // in case of a kill
    if (!options.json && session.machine().state == GpuState::ready)
      say(exploration_lines(result, run.options, out));
  };
  try {
    for (const Scenario& scenario : plan) {
      if (!run.stopped_after.empty()) break;
      news = {&scenario};
      tell(session.attempt(scenario));
    }
    session.finish();
  } catch (const Interrupted&) {
    if (news.latest && run.find(news.scenario->name) == nullptr)
      tell(session.store_unobserved(*news.scenario, news.as_interrupted()));
  }
  leave_reports(inputs, run, out, Edition::last);
  if (session.machine().state != GpuState::ready) complain(session.machine().problem);
  say(options.json ? to_json_document(exploration_document(run, out))
                   : fmt::format("\n{}Report: {}\n", exploration_conclusion(run),
                                 log_text(to_text(out / "report.html"))));
  return exit_status(run);
}

}  // namespace

void add_explore_command(CommandLine& line) {
  Options& options = line.options;
  CLI::App& command = line.command(line.app, "explore",
                                   "Hold generated programs against CUDA's ordering rules", run_exploration);
  CommandLine::add_duration(command, "--for", "How long to go on: 90, 90s, 5m or 2h (8.75s)", 1,
                            [&options](std::chrono::seconds span) { options.explore.duration = span; });
  line.add_seed(command);
  command
      .add_option("--replay", options.explore.replay,
                  "Run a saved failure again, for 3 s unless --for is given")
      ->type_name("FILE")
      ->check(CLI::Validator([](const std::string& path) { return path.empty() ? "needs a file" : ""; }, ""));
  command.add_option("--out", options.explore.out, "Where the results and reproducers go (headway-explore)")
      ->type_name("DIR");
  line.add_json(command);
  line.add_inject(command);
  line.add_label(command);
  command.add_flag("--require-gpu", options.run.require_gpu, "Fail if nothing could run")
      ->envname("HEADWAY_REQUIRE_GPU");
  line.add_device(command);
  line.add_startup_timeout(command);
  line.add_gpu_wait(command);
  line.add_inputs(command);
}

}  // namespace headway::cli
