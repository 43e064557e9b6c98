// `headway diagnose`: why a user's own program hangs.

#include "harness/base/support/error.hpp"
#include "harness/tool/cli/command_line.hpp"
#include "harness/tool/diagnose/documents.hpp"
#include "harness/tool/diagnose/experiments.hpp"
#include "harness/tool/diagnose/phrases.hpp"
#include "harness/tool/diagnose/symbols.hpp"

namespace headway::cli {
namespace {

struct DiagnoseOptions {
  diagnosis::Watch watch;
  std::optional<std::string> save;
  std::optional<std::string> trace;
  bool experiments = false;
};

/// Standard output is the program's.
void tell_beside_program(const diagnosis::Trace& trace, const diagnosis::Diagnosis& found) {
  std::fputs(("headway: " + to_prose(trace, found)).c_str(), stderr);
}

ExitStatus explain_trace(const std::filesystem::path& path, bool json) {
  const diagnosis::Trace trace = diagnosis::load_trace(path);
  const diagnosis::Diagnosis found = diagnose(trace);
  say(json ? diagnosis_document(trace, found) : to_prose(trace, found));
  return found.stalled || !found.findings.empty() ? ExitStatus::failed : ExitStatus::as_expected;
}

ExitStatus status_passed_through(const diagnosis::Trace& trace) {
  if (os::interrupted()) return ExitStatus::interrupted;
  if (trace.succeeded()) return ExitStatus::as_expected;
  // A failure whose code is wider than a byte, as on Windows, must not turn into success.
  const auto status = static_cast<ExitStatus>(trace.exit.code & 0xFF);
  return status == ExitStatus::as_expected ? ExitStatus::failed : status;
}

/// A long run must not end in finding that its trace has nowhere to go.
void check_can_save(const std::filesystem::path& path) {
  std::error_code error;
  if (path.empty()) throw InputError("--save needs the name of a file");
  if (!is_directory(absolute(path).parent_path(), error))
    throw InputError(to_text(path) + ": cannot write: its folder does not exist");
  os::check_can_write(path);
}

ExitStatus diagnose_command(const Options& options, const DiagnoseOptions& own) {
  if (own.trace.has_value() == !options.command.empty())
    throw InputError("diagnose needs either a command, after the options: -- COMMAND..., or --trace FILE");
  if (own.trace) return explain_trace(to_path(*own.trace), options.json);
  if (own.save) check_can_save(to_path(*own.save));

  const Command command{.program = to_path(options.command.front()),
                        .arguments = {options.command.begin() + 1, options.command.end()},
                        .streams = options.json ? Streams::shared_but_output : Streams::shared};
  os::outlast_other_signals();
  diagnosis::Watch watch = own.watch;
  bool stall_told = false;
  watch.on_stall = [&](diagnosis::Trace trace) {
    stall_told = true;
    // The supervisor waits for this, and the timeout must not.
    const Seconds time_left = own.watch.timeout.value_or(Seconds::max()) - trace.seconds;
    add_symbols(trace, std::min(time_left, diagnosis::usual_symbol_time));
    tell_beside_program(trace, diagnose(trace));
  };
  diagnosis::Trace trace = run_traced(command, watch);
  if (own.save || !diagnose(trace).processes.empty()) add_symbols(trace);
  if (own.experiments && os::interrupted()) {
    complain("an interrupted program gets no experiments; end it with --timeout instead");
  } else if (own.experiments) {
    trace.experiments = run_experiments(command, watch, trace, [](diagnosis::Change change) {
      complain("running it again with " + phrase(change));
    });
  }

  const diagnosis::Diagnosis found = diagnose(trace);
  if (options.json) {
    say(diagnosis_document(trace, found));
  } else {
    tell_beside_program(trace, found);
  }
  if (stall_told && trace.succeeded())
    complain("the wait reported earlier came to an end, so it was no deadlock");
  if (own.save) os::write_file(to_path(*own.save), trace_document(trace));
  return status_passed_through(trace);
}

}  // namespace

void add_diagnose_command(CommandLine& line) {
  const auto own = std::make_shared<DiagnoseOptions>();
  CLI::App& command =
      line.command(line.app, "diagnose", "Say why a CUDA program hangs: diagnose [OPTIONS] -- COMMAND...",
                   [own](const Options& options) { return diagnose_command(options, *own); });
  CommandLine::add_seconds(command, "--timeout", own->watch.timeout,
                           "Kill it and all that it started after this long");
  CommandLine::add_seconds(command, "--stall-after", own->watch.stall_after,
                           "Report a wait this long while the program runs on (10)");
  line.add_json(command);
  command
      .add_option_function<std::string>(
          "--save", [own](const std::string& path) { own->save = path; }, "Keep the trace")
      ->type_name("FILE");
  command.add_flag("--experiments", own->experiments,
                   "Run it five more times, each with one change, and show which alter the outcome");
  command
      .add_option_function<std::string>(
          "--trace", [own](const std::string& path) { own->trace = path; },
          "Explain a saved trace, and run nothing")
      ->type_name("FILE")
      ->excludes("--timeout", "--stall-after", "--save", "--experiments");
}

}  // namespace headway::cli
