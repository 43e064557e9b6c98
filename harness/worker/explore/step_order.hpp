#pragma once

#include "harness/model/explore/program.hpp"
#include "harness/model/ordering.hpp"

namespace headway::explore {

/// Hands the steps of a program to the ordering model, one call for each. The program may still be growing.
class StepOrder {
 public:
  explicit StepOrder(const Program& program) : program_(program) {}

  /// What the step would be, if it came next.
  [[nodiscard]] ordering::Call call_of(const Step& step) const;
  ordering::Nodes add(const Step& step);

  [[nodiscard]] const ordering::Order& order() const& { return order_; }
  [[nodiscard]] ordering::Order order() && { return std::move(order_); }

 private:
  [[nodiscard]] StreamId stream_of(const Step& step) const;

  const Program& program_;
  ordering::Order order_;
  /// One that is destroyed and made anew is another to the model.
  std::array<std::uint32_t, most_streams> stream_renewals_{};
  std::array<std::uint32_t, most_events> event_renewals_{};
  std::uint64_t values_written_ = 0;
  std::uint64_t signals_ = 0;
};

}  // namespace headway::explore
