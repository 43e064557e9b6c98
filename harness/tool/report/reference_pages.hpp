#pragma once

#include <string>

#include "harness/tool/coverage/coverage.hpp"
#include "harness/tool/expectations/platforms.hpp"

// The manual's pages that are made from the catalog.
namespace headway {

enum class Page : std::uint8_t { scenarios, hazards, clauses };

constexpr auto names_of(Page /*tag*/) {
  return std::to_array<std::string_view>({"scenarios", "hazards", "clauses"});
}

std::string reference_page(Page page, const Catalog& catalog, const Platforms& platforms,
                           const Coverage& coverage);

}  // namespace headway
