#pragma once

#include <functional>

#include "harness/base/support/time.hpp"
#include "harness/worker/explore/checker.hpp"

namespace headway::explore {

/// Runs a program once.
using Attempt = std::function<std::optional<Violation>(const Plan&)>;

struct Shrunk {
  Program program;
  Violation violation;
  bool repeated = false;  ///< It failed again. If not, this is the program as it was.
  bool rare = false;      ///< It takes many runs to fail.
};

/// Looks for the smallest and plainest program that still fails. Each one that it keeps has been seen to
/// fail.
Shrunk shrink(const Program& program, const Violation& violation, const Attempt& attempt, Seconds budget);

}  // namespace headway::explore
