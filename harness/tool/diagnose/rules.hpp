#pragma once

#include "harness/tool/diagnose/situation.hpp"

namespace headway::diagnosis {

/// The known hazard that best fits a process.
std::optional<Finding> apply_rules(const Situation& situation);

}  // namespace headway::diagnosis
