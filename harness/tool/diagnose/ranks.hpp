#pragma once

#include "harness/tool/diagnose/trace.hpp"

// The processes of a parallel job, and which of them is unlike the rest.
namespace headway::diagnosis {

/// Ranks that stand alike.
struct RankGroup {
  std::vector<int> ranks;
  const Process* example = nullptr;  ///< Null for ranks that never called CUDA.
  std::string standing;              ///< What each "is" or "was".
  bool odd = false;
};

struct Ranks {
  std::map<const Process*, int> of_process;  ///< Empty unless there are several.
  bool numbered_by_age = false;              ///< No launcher gave them numbers.
  std::vector<RankGroup> groups;             ///< The odd ones first.
  bool stalled = false;                      ///< One has waited for an odd one, perhaps outside CUDA.

  [[nodiscard]] std::vector<int> odd() const;
};

/// As torchrun, MPI or Slurm set it.
std::optional<int> rank_in(const Environment& environment);

Ranks compare_ranks(const Trace& trace);

}  // namespace headway::diagnosis
