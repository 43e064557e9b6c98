#pragma once

#include <string>
#include <vector>

#include "harness/model/results.hpp"
#include "harness/tool/coverage/references.hpp"

namespace headway {

enum class Cover : std::uint8_t {
  tested,   ///< A scenario cites it, and has a conclusive result in one of the runs.
  not_run,  ///< A scenario cites it, but has no such result.
  excused,  ///< It carries its reason.
  missing,
};

constexpr auto names_of(Cover /*tag*/) {
  return std::to_array<std::string_view>({"tested", "not run", "excused", "missing"});
}

struct CoveredReference {
  Reference reference;
  Cover cover = Cover::missing;
  std::vector<std::string> scenarios;
};

struct Coverage {
  std::vector<CoveredReference> items;
  /// What keeps the catalog, its references and the runs from fitting together.
  std::vector<std::string> gaps;

  [[nodiscard]] int count(Standing standing) const;
  [[nodiscard]] int count(Standing standing, Cover cover) const;
};

Coverage measure_coverage(const std::vector<Reference>& references, const std::vector<Scenario>& scenarios,
                          const std::vector<const Run*>& runs);

void to_json(Json& json, const Coverage& coverage);

}  // namespace headway
