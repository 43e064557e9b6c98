#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/tool/expectations/platform_file.hpp"

namespace headway {

/// A folder of platform files, with the runs that they cite.
struct Platforms {
  std::filesystem::path folder;
  std::vector<PlatformFile> files;
  std::map<std::string, Run> runs;  ///< By an entry's `source`.
  Problems problems;                ///< In file and line order.

  /// The matching entries that no other is more specific than. Once the files pass lint, these agree.
  [[nodiscard]] std::vector<const Entry*> winners(const Scenario& scenario, const Fingerprint& machine) const;
  [[nodiscard]] std::optional<Expectation> expect(const Scenario& scenario, const Fingerprint& machine) const;

  /// "platforms/wsl2.toml:12: unknown key …"
  [[nodiscard]] std::string describe(const Problem& problem) const;
  /// Throws an InputError that lists the problems, if there are any.
  void refuse(const Problems& found) const;
};

/// Throws InputError if it cannot be read.
PlatformFile read_platform_file(const std::filesystem::path& path, Problems& problems);

/// Reads every .toml file of the folder, each on its own. Throws InputError only if there is no such folder.
Platforms read_platforms(const std::filesystem::path& folder);

/// With `only`, it leaves out the runs that say nothing for that scenario's entries.
void load_cited_runs(Platforms& platforms, const Scenario* only = nullptr);

/// Reads the files and the runs that they cite, and lints them. An entry whose run `only` leaves out is not
/// held against its evidence.
Platforms load_platforms(const std::filesystem::path& folder, const Catalog& catalog,
                         const Scenario* only = nullptr);

}  // namespace headway
