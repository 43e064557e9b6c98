#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "harness/base/support/text.hpp"

namespace headway {

/// An enum whose `names_of` overload lists its spellings in declaration order.
template <class Enum>
concept NamedEnum = requires(Enum value) { names_of(value).size(); };

template <NamedEnum Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

/// Ignores case, as people type these into files.
template <NamedEnum Enum>
std::optional<Enum> parse_enum(std::string_view text) {
  const auto names = names_of(Enum{});
  const std::string wanted = lowercase(text);
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (names.at(index) == wanted) return static_cast<Enum>(index);
  }
  return std::nullopt;
}

template <NamedEnum Enum>
std::vector<std::string> all_names() {
  const auto names = names_of(Enum{});
  return {names.begin(), names.end()};
}

}  // namespace headway
