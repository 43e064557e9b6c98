#pragma once

#include <algorithm>

#include "harness/model/explore/program.hpp"
#include "harness/model/ordering.hpp"

namespace headway::explore {

/// Driver 580 can signal a semaphore ahead of a small memset or upload. That is left to
/// graphics.signal_follows_*, so the generator has to know where such a write may be the last work, even
/// behind records and waits.
class SmallWrites {
 public:
  /// For each step, once the order has it.
  void add(const Step& step, const Program& program, const ordering::Order& order) {
    const Traits& traits = traits_of(step.form);
    const bool writes = traits.family == Family::graph
                            ? std::ranges::any_of(program.graphs[step.graph].nodes, is_write)
                            : is_write(step.form) && step.size != Size::huge;
    for (auto node = static_cast<ordering::Node>(last_.size()); node < order.size(); ++node)
      last_.push_back(writes || (!traits.is_work() && may_be_last(order.ahead_of(node))));
  }

  [[nodiscard]] bool may_be_last(std::span<const ordering::Edge> ahead) const {
    return std::ranges::any_of(ahead, [&](const ordering::Edge& edge) {
      return edge.rule != ordering::Rule::host_order && last_[edge.earlier];
    });
  }

  static bool is_write(Form form) {
    return traits_of(form).family == Family::memset || traits_of(form).family == Family::upload;
  }

 private:
  std::vector<bool> last_;  ///< For each node of the order.
};

}  // namespace headway::explore
