#pragma once

#include "harness/model/explore/exploration.hpp"
#include "harness/worker/explore/plan.hpp"

// Holds what was seen in one run of a program against its plan. No verdict here depends on a time.
namespace headway::explore {

struct Sightings {
  std::span<const kernels::Sight> of_pieces;
  std::span<const kernels::Look> of_host;
  PieceSet drained;  ///< Those that had run when CUDA said that all work had.
  PieceSet settled;  ///< Those that ever ran.
};

enum class Breach : std::uint8_t {
  early_work,     ///< `later` started before `earlier` had ended.
  early_return,   ///< The step of the look `later` returned before `earlier` had ended.
  unfinished,     ///< `earlier` had not run when all streams were idle.
  lost,           ///< `earlier` never ran.
  scratch_taken,  ///< The stream-ordered memory of `earlier` was written by other work while it ran.
};

struct Violation {
  Breach breach;
  PieceId earlier;
  std::size_t later = 0;

  bool operator==(const Violation&) const = default;
};

std::optional<Violation> first_violation(const Plan& plan, const Sightings& seen);

/// Counts tested edges by combination. It is dense, since every program adds to it.
class PowerCount {
 public:
  /// For a run with no violation.
  void add(const Plan& plan, const Sightings& seen);

  [[nodiscard]] std::uint64_t at(const Cell& cell) const { return counts_[index_of(cell)]; }
  [[nodiscard]] Power power() const;

 private:
  static constexpr std::size_t families = names_of(Family{}).size();
  static std::size_t index_of(const Cell& cell);

  /// Work has been seen to pass a hold that it does not follow. Until then, this driver may be running all
  /// work in one order, and no link between two pieces could fail.
  bool streams_overlap_ = false;

  std::vector<std::uint64_t> counts_ =
      std::vector<std::uint64_t>(ordering::rule_table.size() * families * families);
};

}  // namespace headway::explore
