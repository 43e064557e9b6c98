#include "harness/tool/expectations/version.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "harness/base/support/error.hpp"
#include "harness/base/support/text.hpp"

namespace headway {

std::optional<Version> Version::parse(std::string_view text) {
  Version version;
  for (const std::string_view part : split(text, '.')) {
    std::uint32_t number = 0;
    const char* const end = part.data() + part.size();
    const auto [stop, error] = std::from_chars(part.data(), end, number);  // NOLINT(*-stringview-data-usage)
    if (error != std::errc{} || stop != end) return std::nullopt;
    version.parts_.push_back(number);
  }
  return version;
}

Version Version::next_series() const {
  Version next = *this;
  ++next.parts_.back();
  return next;
}

std::strong_ordering Version::operator<=>(const Version& other) const {
  const auto part = [](const Version& version, std::size_t index) {
    return index < version.parts_.size() ? version.parts_[index] : 0;
  };
  for (std::size_t index = 0; index < std::max(parts_.size(), other.parts_.size()); ++index) {
    if (const auto order = part(*this, index) <=> part(other, index); std::is_neq(order)) return order;
  }
  return std::strong_ordering::equal;
}

VersionRange VersionRange::parse_comparison(std::string_view text) {
  const std::string_view sign = text.substr(0, text.find_first_not_of("<>="));
  const auto version = Version::parse(trim(text.substr(sign.size())));
  VersionRange range;
  if (version && (sign == ">" || sign == ">=")) {
    range.low_ = {*version, sign == ">"};
  } else if (version && (sign == "<" || sign == "<=")) {
    range.high_ = {*version, sign == "<="};
  } else if (version && (sign.empty() || sign == "=" || sign == "==")) {
    range.low_ = {*version};
    range.high_ = {version->next_series()};
  } else {
    throw InputError(fmt::format("'{}' is not a comparison; write a range like \">=535, <600\"", text));
  }
  return range;
}

VersionRange VersionRange::parse(std::string_view text) {
  VersionRange range;
  for (const std::string_view comparison : split(text, ','))
    range = range.intersect(parse_comparison(trim(comparison)));
  if (range.empty()) throw InputError(fmt::format("no version satisfies '{}'", text));
  return range;
}

bool VersionRange::contains(const Version& version) const {
  return low_ <= Cut{version, false} && (!high_ || Cut{version, true} <= *high_);
}

bool VersionRange::empty() const { return high_ && *high_ <= low_; }

VersionRange VersionRange::intersect(const VersionRange& other) const {
  VersionRange both = *this;
  both.low_ = std::max(low_, other.low_);
  if (other.high_ && (!high_ || *other.high_ < *high_)) both.high_ = other.high_;
  return both;
}

}  // namespace headway
