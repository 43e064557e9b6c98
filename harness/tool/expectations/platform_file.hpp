#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/model/results.hpp"
#include "harness/tool/expectations/conditions.hpp"

namespace headway {

/// One [[expect]] table.
struct Entry {
  std::string scenario;   ///< A name or a glob.
  Conditions conditions;  ///< The file's [match] and the entry's `when`.
  Expectation expectation;
  /// Those of its scenarios that the run which it cites has tested. Empty until that run is looked for.
  std::optional<std::set<std::string>> tested;

  /// A measured entry only predicts what its run did not test.
  [[nodiscard]] Evidence evidence_for(const Scenario& candidate) const;
  /// A glob covers hazards alone: a guarantee is waived by name or not at all.
  [[nodiscard]] bool covers(const Scenario& candidate) const;
  /// An exact name over a glob, then a strict superset of conditions.
  [[nodiscard]] bool more_specific_than(const Entry& other) const;
};

struct PlatformFile {
  std::string name;
  std::string title;
  Conditions match;
  std::vector<Entry> entries;
};

/// A fault in a platform file.
struct Problem {
  std::string file;
  int line = 0;  ///< 0 where it is the whole file.
  std::string cause;
  /// Set where the entry is well formed, and only its run does not bear it out for this scenario.
  std::string unproven_scenario;
};

using Problems = std::vector<Problem>;

/// Adds what is wrong with the file on its own to `problems`, and leaves faulty entries out.
PlatformFile parse_platform_file(const std::string& name, std::string_view text, Problems& problems);

}  // namespace headway
