#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace headway {

/// Numbers joined by dots. 535.09 equals 535.9.0, and comes before 535.10.
class Version {
 public:
  static std::optional<Version> parse(std::string_view text);

  /// The first version that does not begin with this one: 12.5 for 12.4.
  [[nodiscard]] Version next_series() const;

  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }

 private:
  std::vector<std::uint64_t> parts_;
};

/// Comparisons joined by commas, as in ">=535, <600". A version with no sign, or with "=", stands for every
/// version that begins with it.
class VersionRange {
 public:
  /// Throws InputError for a malformed range, or one that no version satisfies.
  static VersionRange parse(std::string_view text);

  [[nodiscard]] bool contains(const Version& version) const;
  [[nodiscard]] bool empty() const;
  [[nodiscard]] VersionRange intersect(const VersionRange& other) const;

  bool operator==(const VersionRange&) const = default;

 private:
  /// A place between versions: just below this one, or just above it.
  struct Cut {
    Version version;
    bool above = false;

    auto operator<=>(const Cut&) const = default;
  };

  static VersionRange parse_comparison(std::string_view text);

  Cut low_;
  std::optional<Cut> high_;
};

}  // namespace headway
