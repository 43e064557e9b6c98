#pragma once

#include "harness/tool/diagnose/wait_graph.hpp"

namespace headway::diagnosis {

/// The known hazard that a process's errors or its waits give evidence of. An ordinary wait is none.
std::optional<Finding> find_hazard(const Situation& situation, std::span<const Head> heads);

}  // namespace headway::diagnosis
