#pragma once

#include "harness/base/support/time.hpp"
#include "harness/worker/explore/checker.hpp"

namespace headway::explore {

/// A .cu file that needs nothing but nvcc. It runs the failure's program again and again for up to `time`,
/// and exits with 1 if it sees the violation, an error or a hang.
std::string write_reproducer(const Failure& failure, const std::optional<Violation>& violation, Seconds time);

}  // namespace headway::explore
