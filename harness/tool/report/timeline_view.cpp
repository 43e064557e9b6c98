// A scenario's timeline as a Gantt chart, with positions in percent of its length.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/tool/report/view.hpp"

namespace headway::view {
namespace {

std::string percent_of(Seconds part, Seconds whole) {
  return fmt::format("{:.2f}", std::clamp(100 * (part / whole), 0.0, 100.0));
}

std::string short_time(Seconds time) {
  return time < Seconds(1) ? fmt::format("{:.3g} ms", 1000 * time.count())
                           : fmt::format("{:.3g} s", time.count());
}

/// At most five steps of 1, 2 or 5 times a power of ten.
List axis_ticks(Seconds length) {
  constexpr int most_steps = 5;
  const Seconds decade(std::pow(10, std::floor(std::log10(length.count() / most_steps))));
  Seconds step = decade;
  for (const int factor : {2, 5, 10}) {
    if (length / step > most_steps) step = decade * factor;
  }
  List ticks;
  ticks.reserve(most_steps + 1);
  for (int index = 0; index <= most_steps && step * index < length * 0.95; ++index)
    ticks.push_back(object({{"x", percent_of(step * index, length)}, {"label", short_time(step * index)}}));
  return ticks;
}

/// Spans of one lane and name share a row, so that a polling loop does not fill the page.
struct TimelineRow {
  const Span* first = nullptr;
  Seconds total{};
  List bars;
};

}  // namespace

Data timeline(const std::vector<Span>& spans) {
  if (spans.empty()) return false;
  const Seconds length = std::max(std::ranges::max(spans, {}, &Span::end).end, Seconds(1e-6));
  std::vector<TimelineRow> rows;
  std::map<std::pair<Lane, std::string_view>, std::size_t> row_of;
  for (const Span& span : spans) {
    const auto [place, is_new] = row_of.try_emplace({span.lane, span.what}, rows.size());
    if (is_new) rows.push_back({&span});
    TimelineRow& row = rows[place->second];
    row.total += span.end - span.start;
    // A browser draws nothing, not even the stroke, for a bar of no width.
    const Seconds drawn = std::max(span.end - span.start, length / 1000);
    row.bars.push_back(object({{"x", percent_of(span.start, length)}, {"width", percent_of(drawn, length)}}));
  }
  std::ranges::stable_sort(rows, {}, [](const TimelineRow& row) { return row.first->lane; });
  List shown;
  shown.reserve(rows.size());
  for (auto& [first, total, bars] : rows) {
    shown.push_back(object({{"lane", name_of(first->lane)},
                            {"what", first->what},
                            {"total", short_time(total)},
                            {"bars", std::move(bars)}}));
  }
  return object({{"rows", std::move(shown)}, {"ticks", axis_ticks(length)}});
}

}  // namespace headway::view
