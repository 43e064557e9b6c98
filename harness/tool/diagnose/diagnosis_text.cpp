#include <fmt/format.h>

#include <algorithm>

#include "harness/tool/diagnose/diagnosis.hpp"
#include "harness/tool/diagnose/phrases.hpp"
#include "harness/tool/support/markup.hpp"

namespace headway::diagnosis {
namespace {

/// Lines of text, in which no name from the program can begin a line of its own.
class Prose {
 public:
  void line(std::size_t indent, const std::string& words) {
    text_ += std::string(indent, ' ') + log_text(replace_all(words, "\n", "\\n")) + '\n';
  }

  void gap() { text_ += '\n'; }

  void paragraph(std::size_t indent, std::string_view label, std::string_view words) {
    constexpr std::size_t width = 100;
    std::string row(label);
    for (const std::string_view word : split(words, ' ')) {
      if (row.size() > label.size() && indent + row.size() + word.size() >= width) {
        line(indent, row);
        row = std::string(label.size(), ' ');
      }
      row.append(row.size() > label.size() ? " " : "").append(word);
    }
    line(indent, row);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

std::string headline_of(const Trace& trace, const Diagnosis& diagnosis) {
  const std::string time = phrase(trace.seconds);
  const char* progress = diagnosis.stalled ? "It had stalled." : "No stall was seen.";
  switch (trace.state) {
    case ProgramState::running:
      return fmt::format("The program has stalled, {} in. It is left running; Ctrl-C ends it.", time);
    case ProgramState::timed_out:
      return fmt::format("The program was killed at its timeout, after {}. {}", time, progress);
    case ProgramState::interrupted:
      return fmt::format("The program was interrupted after {}. {}", time, progress);
    default:
      return fmt::format("The program ended with {} after {}. {}",
                         trace.exit.crash.empty() ? fmt::format("exit status {}", trace.exit.code)
                                                  : trace.exit.crash,
                         time, progress);
  }
}

void write_work(Prose& prose, const WorkReport& work) {
  std::string row = work.what;
  if (work.count > 1) row += fmt::format(", {} times", work.count);
  if (work.caller) row += ", from " + phrase(*work.caller);
  if (!work.waits_for.empty()) row += "; waits for " + join(work.waits_for, ", ");
  prose.line(6, row);
}

void write_stream(Prose& prose, const StreamReport& stream) {
  std::size_t left_out = stream.unfinished;
  for (const auto* rows : {&stream.oldest, &stream.newest}) {
    for (const WorkReport& work : *rows) left_out -= work.count;
  }
  prose.line(4, stream.name);
  for (const WorkReport& work : stream.oldest) write_work(prose, work);
  if (left_out > 0) prose.line(6, fmt::format("... {} more; --json names all their kernels ...", left_out));
  for (const WorkReport& work : stream.newest) write_work(prose, work);
}

void write_process(Prose& prose, const ProcessReport& process) {
  prose.gap();
  prose.line(0, fmt::format("Process {} ({})", process.id, process.program));
  for (const ThreadReport& thread : process.threads) {
    prose.line(2, fmt::format("Thread {} ({}) {}", thread.id, thread.name, thread.summary));
    const std::size_t frames = std::min<std::size_t>(thread.callers.size(), thread.stuck ? 5 : 1);
    for (const Frame& frame : std::span(thread.callers).first(frames)) {
      prose.line(4, "from " + phrase(frame));
      if (frame.function == "main") break;
    }
  }
  if (!process.streams.empty()) prose.line(2, "Not known to have finished, oldest first:");
  for (const StreamReport& stream : process.streams) write_stream(prose, stream);
}

void write_finding(Prose& prose, const Finding& finding) {
  prose.gap();
  prose.line(0, fmt::format("{} cause: {}", finding.certainty == Certainty::proven ? "Proven" : "Likely",
                            finding.hazard));
  prose.paragraph(2, "Seen:    ", finding.evidence);
  prose.paragraph(2, "Why:     ", finding.cause);
  prose.paragraph(2, "Remedy:  ", finding.advice);
  prose.line(2, "See it:  headway run " + finding.hazard);
}

std::string_view verb_of(Fate fate) {
  if (fate == Fate::runs_on) return "runs out of time";
  return fate == Fate::untried ? "could not be tried" : name_of(fate);
}

void write_experiments(Prose& prose, const Trace& trace, Fate by_default) {
  prose.gap();
  prose.line(0, fmt::format("Experiments: it {} by default, and", verb_of(by_default)));
  for (const Experiment& experiment : trace.experiments) {
    const bool differs = experiment.fate != by_default && experiment.fate != Fate::untried;
    std::string row = fmt::format("{} {} with {}", differs ? '*' : ' ', verb_of(experiment.fate),
                                  phrase(experiment.change));
    if (differs && !experiment.findings.empty())
      row += fmt::format(" ({})", experiment.findings.front().hazard);
    prose.line(0, row);
  }
}

}  // namespace

std::string to_prose(const Trace& trace, const Diagnosis& diagnosis) {
  Prose prose;
  prose.line(0, headline_of(trace, diagnosis));
  for (const ProcessReport& process : diagnosis.processes) write_process(prose, process);
  for (const Finding& finding : diagnosis.findings) write_finding(prose, finding);
  if (diagnosis.stalled && diagnosis.findings.empty()) {
    prose.gap();
    prose.paragraph(
        0, "",
        "No known hazard fits. Unfinished work may be slow, or may wait for something that never comes; "
        "a thread outside CUDA is held by something else.");
  }
  if (!trace.experiments.empty()) write_experiments(prose, trace, fate_of(trace, diagnosis));
  for (const std::string& note : diagnosis.notes) prose.paragraph(0, "Note: ", note);
  return prose.text();
}

}  // namespace headway::diagnosis
