#pragma once

#include "harness/tool/expectations/platforms.hpp"

namespace headway {

/// The faults that show only when entries are held against the catalog, each other and their runs.
Problems lint(const Platforms& platforms, const Catalog& catalog);

}  // namespace headway
