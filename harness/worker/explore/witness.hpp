#pragma once

#include "harness/worker/explore/checker.hpp"

// Why a violation is one: the promise that it breaks, and the steps that make that promise.
namespace headway::explore {

struct Witness {
  std::string clause;
  std::string summary;
  /// Those on the way from the earlier work to the later, and from a hold to the earlier. In order.
  std::vector<std::size_t> steps;
};

Witness witness_of(const Plan& plan, const Violation& violation);

/// "A", "B", ..., "Z", "A1", ...
std::string name_of_piece(std::size_t piece);

}  // namespace headway::explore
