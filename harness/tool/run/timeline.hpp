#pragma once

#include <optional>
#include <vector>

#include "harness/model/event.hpp"

namespace headway {

/// Turns a worker's events into spans. Of a long scenario it keeps the last few dozen in each lane.
class Timeline {
 public:
  void take(const event::Any& any, Clock::time_point now);

  /// Whatever is still open ends at `end`, unless the scenario finished.
  [[nodiscard]] std::vector<Span> spans(Clock::time_point end) const;

 private:
  void open(Lane lane, const std::string& what, Seconds now);
  /// The latest open span of the lane, by name if one is given. Returns whether there was one.
  bool close(Lane lane, std::string_view what, Seconds now);

  std::optional<Clock::time_point> origin_;
  std::optional<Clock::time_point> finished_;
  std::vector<Span> spans_;
};

}  // namespace headway
