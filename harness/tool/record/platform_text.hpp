#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "harness/tool/expectations/platform_file.hpp"
#include "harness/tool/record/line_edits.hpp"

namespace headway {

/// Conditions as a file spells them: a TOML value for each fingerprint key.
using Spelling = std::map<std::string, std::string>;

std::string toml_string(std::string_view text);
/// Empty if a platform file could not say that.
std::optional<Conditions> conditions_from(const Spelling& spelling);

/// A run's outcomes of one scenario.
struct Measurement {
  std::string scenario;
  std::vector<Outcome> outcomes;
  std::string source;
};

/// A platform file that passes lint, as text to edit. Each entry may be changed once. An edit throws
/// InputError where the entries are written inline.
class PlatformText {
 public:
  PlatformText(std::string name, std::string_view text);
  /// A file that does not exist yet.
  PlatformText(std::string name, const std::string& title, const Spelling& match);

  [[nodiscard]] Spelling match() const;
  [[nodiscard]] Spelling when(const Entry& entry) const;

  /// Goes after the scenario's last entry, or else at the end.
  void add(const Measurement& measured, const Spelling& when);
  /// Words that no longer apply become comments.
  void replace(const Entry& entry, const Measurement& measured);
  void set_driver_range(const Entry& entry, const std::string& value);

  [[nodiscard]] const LineEdits& edits() const { return edits_; }

 private:
  struct Document;  ///< Keeps the parser, which is slow to compile, out of this header.

  std::shared_ptr<const Document> document_;
  LineEdits edits_;
};

}  // namespace headway
