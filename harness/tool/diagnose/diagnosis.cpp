#include "harness/tool/diagnose/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/tool/diagnose/phrases.hpp"
#include "harness/tool/diagnose/rules.hpp"

namespace headway::diagnosis {
namespace {

ThreadReport report_thread(const Process& process, const Stance& stance) {
  ThreadReport report{stance.thread->id, stance.thread->name, stance.activity,
                      stance.stuck,      stance.lasted,       stance_phrase(process, stance)};
  if (stance.call == nullptr) return report;
  const Call& call = *stance.call;
  report.call = call.name;
  report.runtime_call = runtime_call_of(process, call);
  report.kernel = kernel_of(process, call);
  if (call.stream.kind != StreamKind::none) report.stream = phrase(call.stream);
  const auto callers = callers_of(process, call);
  report.callers.assign(callers.begin(), callers.end());
  return report;
}

std::vector<std::string> streams_awaited_by(const Work& work) {
  std::vector<std::string> streams;
  const auto add = [&](const Work* earlier) {
    if (earlier != nullptr && !earlier->finished && earlier->call->stream != work.call->stream)
      streams.push_back(phrase(earlier->call->stream));
  };
  add(work.event);
  std::ranges::for_each(work.implied, add);
  return streams;
}

std::vector<WorkReport> rows_of(const Process& process, const WorkList& list) {
  std::vector<WorkReport> rows;
  const Call* previous = nullptr;
  for (const Work* work : list) {
    const Call& call = *work->call;
    std::vector<std::string> waits_for = streams_awaited_by(*work);
    if (previous != nullptr && waits_for.empty() && call.name == previous->name &&
        call.kernel == previous->kernel && call.stack == previous->stack) {
      ++rows.back().count;
      continue;
    }
    const auto callers = callers_of(process, call);
    rows.push_back({.what = work_phrase(process, call),
                    .kernel = kernel_of(process, call),
                    .caller = callers.empty() ? std::nullopt : std::optional(callers.front()),
                    .waits_for = std::move(waits_for)});
    previous = &call;
  }
  return rows;
}

StreamReport report_stream(const Process& process, std::string name, const WorkList& list) {
  const std::vector<WorkReport> rows = rows_of(process, list);
  const auto oldest = std::min<std::ptrdiff_t>(std::ssize(rows), 6);
  const auto newest = std::min<std::ptrdiff_t>(std::ssize(rows) - oldest, 3);
  StreamReport report{.name = std::move(name),
                      .unfinished = list.size(),
                      .oldest = {rows.begin(), rows.begin() + oldest},
                      .newest = {rows.end() - newest, rows.end()}};
  std::set<std::string_view> named{""};
  for (const WorkReport& row : rows) {
    if (named.insert(row.kernel).second) report.kernels.push_back(row.kernel);
  }
  return report;
}

ProcessReport report_process(const Situation& situation) {
  const Process& process = situation.process;
  ProcessReport report{process.id, process.program};
  for (const Stance& stance : situation.stances) report.threads.push_back(report_thread(process, stance));

  const auto streams = by_stream(situation.backlog.unfinished());
  const bool one_context =
      streams.empty() || streams.begin()->first.context == streams.rbegin()->first.context;
  for (const auto& [stream, list] : streams) {
    const std::string context = one_context ? "" : fmt::format(" of context {}", stream.context);
    report.streams.push_back(report_stream(process, phrase(stream) + context, list));
  }
  return report;
}

std::string why_untraced(const Process& process) {
  switch (process.tracing) {
    case Tracing::cupti_missing:
      return fmt::format(
          "CUPTI was not found ({}). Install the toolkit's CUPTI, or name its library in HEADWAY_CUPTI",
          process.problem);
    case Tracing::cupti_taken:
      return fmt::format("CUPTI is taken by a profiler or a debugger ({}). Run without that",
                         process.problem);
    case Tracing::cupti_failed: return fmt::format("CUPTI would not start ({})", process.problem);
    default: return "its trace buffer could not be written. The temporary folder may be full";
  }
}

void add_notes(const Situation& situation, std::vector<std::string>& notes) {
  const Process& process = situation.process;
  if (process.tracing != Tracing::on)
    notes.push_back(fmt::format("Process {} was not traced: {}.", process.id, why_untraced(process)));
  if (process.failure && process.failure->result != CallResult::launch_timeout) {
    notes.push_back(
        fmt::format("A kernel faulted in process {}: {} returned error {}, and all later work fails.",
                    process.id, call_phrase(process, *process.failure),
                    static_cast<int>(process.failure->result)));
  }
  if (situation.stalled && process.forgotten_calls > 0) {
    notes.push_back(fmt::format("The earliest {} calls of process {} are no longer in its trace buffer.",
                                process.forgotten_calls, process.id));
  }
}

/// A program that finishes here, and not with its work held back, will hang on a platform that does that.
void warn_of_batching(const Trace& trace, std::vector<Finding>& findings) {
  for (const Experiment& experiment : trace.experiments) {
    if (!trace.succeeded() || experiment.change != Change::batching || experiment.fate != Fate::hangs)
      continue;
    for (Finding finding : experiment.findings) {
      finding.evidence = "The program finishes here, but hangs with imitated batching. " + finding.evidence;
      findings.push_back(std::move(finding));
    }
  }
}

}  // namespace

Diagnosis diagnose(const Trace& trace) {
  Diagnosis diagnosis;
  bool all_idle = true;
  bool any_idle = false;
  for (const Process& process : trace.processes) {
    const Situation situation(trace, process);
    const std::optional<Finding> finding = apply_rules(situation);
    if (finding) diagnosis.findings.push_back(*finding);
    diagnosis.stalled = diagnosis.stalled || situation.stalled;
    any_idle = any_idle || situation.idle;
    all_idle = all_idle && (situation.idle || process.ended || situation.stances.empty());
    add_notes(situation, diagnosis.notes);

    const bool of_interest = finding || situation.stalled || (!trace.succeeded() && !process.ended);
    if (of_interest && process.tracing == Tracing::on)
      diagnosis.processes.push_back(report_process(situation));
  }
  diagnosis.stalled = diagnosis.stalled || (any_idle && all_idle);
  warn_of_batching(trace, diagnosis.findings);

  if (!trace.untraced.empty()) {
    diagnosis.notes.push_back(fmt::format("The program was not traced: {}.", trace.untraced));
  } else if (trace.processes.empty()) {
    diagnosis.notes.emplace_back(
        "No CUDA call was seen: the program made none, there is no NVIDIA driver, or CUDA_INJECTION64_PATH "
        "was "
        "cleared or taken by a profiler on the way.");
  }
  return diagnosis;
}

Fate fate_of(const Trace& trace, const Diagnosis& diagnosis) {
  if (trace.succeeded()) return Fate::finishes;
  if (diagnosis.stalled) return Fate::hangs;
  return trace.state == ProgramState::exited ? Fate::fails : Fate::runs_on;
}

}  // namespace headway::diagnosis
