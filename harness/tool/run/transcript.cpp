#include "harness/tool/run/transcript.hpp"

#include <fmt/format.h>

#include <utility>

#include "harness/base/support/json.hpp"

namespace headway {

void Transcript::feed(std::string_view bytes, Clock::time_point now) {
  while (!bytes.empty()) {
    const std::size_t newline = bytes.find('\n');
    const std::size_t to_line_end = newline == std::string_view::npos ? bytes.size() : newline + 1;
    const std::string_view piece = bytes.substr(0, std::min(to_line_end, event::longest_line - line_.size()));
    line_ += piece;
    bytes.remove_prefix(piece.size());
    if (!line_.ends_with('\n') && line_.size() < event::longest_line) continue;

    if (const auto decoded = event::decode(line_)) {
      take(*decoded, now);
    } else if (line_ != "\n") {
      stray_.append(line_);
    }
    line_.clear();
  }
}

void Transcript::take(const event::Any& any, Clock::time_point now) {
  constexpr std::size_t most_measures = 256;
  constexpr std::size_t most_points = 16;
  timeline_.take(any, now);
  last_heard_ = now;
  if (std::holds_alternative<event::Started>(any)) {
    started_ = true;
    step_.clear();
  } else if (const auto* step = std::get_if<event::Step>(&any)) {
    step_ = step->what;
  } else if (const auto* point = std::get_if<event::Entered>(&any)) {
    if (points_.size() == most_points) points_.erase(points_.begin());
    points_.push_back({point->where, point->patience, point->beyond_rescue, now});
  } else if (std::holds_alternative<event::Left>(any)) {
    if (!points_.empty()) points_.pop_back();
  } else if (const auto* finding = std::get_if<event::Finding>(&any)) {
    // Later findings follow from the first, except that batched work can still go on to fail.
    const bool overrides = finding_.outcome == Outcome::batch && finding->outcome != Outcome::batch;
    if (finding->outcome != Outcome::pass && (finding_.outcome == Outcome::pass || overrides))
      finding_ = *finding;
  } else if (const auto* measured = std::get_if<event::Measured>(&any)) {
    if (measures_.size() < most_measures) measures_[measured->name] = measured->measure;
  } else if (const auto* explored = std::get_if<event::Explored>(&any)) {
    take(*explored);
  } else if (std::holds_alternative<event::Finished>(any)) {
    finished_ = true;
  }
}

void Transcript::take(const event::Explored& explored) {
  constexpr std::size_t longest_text = std::size_t{1} << 20U;
  if (exploration_text_.size() < longest_text) exploration_text_ += explored.piece;
  if (!explored.last) return;
  try {
    exploration_ = reading("what the worker explored", [&] {
      return parse_json(std::exchange(exploration_text_, {})).get<explore::Exploration>();
    });
  } catch (const InputError& error) {
    stray_.append(std::string(error.what()) + "\n");
    return;
  }
  if (on_explored_) on_explored_(*exploration_);
}

Clock::time_point Transcript::deadline(Clock::time_point timeout) const {
  if (points_.empty()) return timeout;
  const Point& point = points_.back();
  if (!point.beyond_rescue || point.patience >= timeout - point.entered) return timeout;
  return point.entered + std::chrono::ceil<Clock::duration>(point.patience);
}

std::string Transcript::position() const {
  if (finished_) return "in teardown";
  std::string place = started_ ? "in the scenario" : "in start-up";
  if (!points_.empty()) return fmt::format("{}, at {}", place, points_.back().where);
  return step_.empty() ? place : fmt::format("{}, at or after {}", place, step_);
}

event::Finding Transcript::finding_when_killed(const Execution& execution, Clock::time_point deadline) const {
  const bool stalled_under_test = started_ && !finished_ && !points_.empty() &&
                                  deadline - points_.back().entered >= points_.back().patience;
  if (!stalled_under_test || execution.abandoned) return {Outcome::timeout, "killed " + position()};
  // After a failed set-up or a wrong result, a stall says nothing of the point under test.
  const Outcome earlier = finding_.outcome;
  if (earlier != Outcome::pass && earlier != Outcome::batch && earlier != Outcome::hang) return finding_;
  return {Outcome::hang, points_.back().where + " (ended by the hard timeout)"};
}

Observation Transcript::conclude(const Execution& execution, Clock::time_point deadline) const {
  event::Finding finding = finding_;
  if (!execution.exit) {
    finding = finding_when_killed(execution, deadline);
  } else if (!execution.exit->crash.empty()) {
    finding = {Outcome::crash, fmt::format("{} {}", execution.exit->crash, position())};
  } else if (execution.exit->code != 0 || !finished_) {
    finding = {Outcome::crash, fmt::format("exited with status {} {}", execution.exit->code, position())};
  } else if (execution.abandoned) {
    finding = {Outcome::timeout, "killed " + position()};
  }
  if (finding_.outcome != Outcome::pass && finding.outcome != finding_.outcome) {
    finding.where += fmt::format("; before that, {}: {}", name_of(finding_.outcome), finding_.where);
  }
  if (execution.abandoned) finding.where += "; a process would not die, and was abandoned";
  return {.outcome = finding.outcome,
          .where = finding.where,
          .seconds = execution.seconds,
          .output = stray_.text() + line_ + execution.output,
          .measures = measures_,
          .killed = !execution.exit,
          .timeline = finding.outcome == Outcome::pass
                          ? std::vector<Span>()
                          : timeline_.spans(execution.exit ? last_heard_ : deadline),
          .exploration = exploration_};
}

}  // namespace headway
