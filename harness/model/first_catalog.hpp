#pragma once

#include "harness/model/results.hpp"

namespace headway {

/// The catalog of a run whose file does not name one, as those of the first release do not. That release's
/// catalog stands in, unless the plan shows that the run was of another suite.
RunCatalog implied_catalog(const std::set<std::string>& plan);

}  // namespace headway
