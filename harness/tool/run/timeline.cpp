#include "harness/tool/run/timeline.hpp"

#include <algorithm>

namespace headway {
namespace {

constexpr Seconds still_open = Seconds::max();

}  // namespace

void Timeline::take(const event::Any& any, Clock::time_point now) {
  if (!origin_ && std::holds_alternative<event::Started>(any)) origin_ = now;
  if (!origin_ || finished_) return;
  const Seconds time = now - *origin_;
  if (const auto* step = std::get_if<event::Step>(&any)) {
    close(Lane::host, {}, time);
    open(Lane::host, step->what, time);
  } else if (const auto* point = std::get_if<event::Entered>(&any)) {
    open(Lane::under_test, point->where, time);
  } else if (std::holds_alternative<event::Left>(any)) {
    close(Lane::under_test, {}, time);
  } else if (const auto* kernel = std::get_if<event::OnGpu>(&any)) {
    if (!kernel->running && close(Lane::gpu, kernel->what, time)) return;
    open(Lane::gpu, kernel->what, time);
    if (!kernel->running) spans_.back().end = time;  // too short to be seen running
  } else if (std::holds_alternative<event::Finished>(any)) {
    finished_ = now;
  }
}

void Timeline::open(Lane lane, const std::string& what, Seconds now) {
  constexpr std::ptrdiff_t most_in_a_lane = 32;
  if (std::ranges::count(spans_, lane, &Span::lane) == most_in_a_lane)
    spans_.erase(std::ranges::find(spans_, lane, &Span::lane));
  spans_.push_back({lane, what, now, still_open});
}

bool Timeline::close(Lane lane, std::string_view what, Seconds now) {
  const auto latest = std::ranges::find_if(spans_.rbegin(), spans_.rend(), [&](const Span& span) {
    return span.lane == lane && span.end == still_open && (what.empty() || span.what == what);
  });
  if (latest == spans_.rend()) return false;
  latest->end = now;
  return true;
}

std::vector<Span> Timeline::spans(Clock::time_point end) const {
  std::vector<Span> closed = spans_;
  for (Span& span : closed) {
    if (span.end == still_open) span.end = std::max<Seconds>(span.start, finished_.value_or(end) - *origin_);
  }
  return closed;
}

}  // namespace headway
