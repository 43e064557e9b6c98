#include "harness/tool/support/toml.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/support/text.hpp"

namespace headway {

toml::table parse_toml(std::string_view text) {
  // Each dot of a key is a level of nesting, which the parser does not limit.
  constexpr std::ptrdiff_t most_dots_in_a_line = 256;
  int lines = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++lines;
    if (std::ranges::count(line, '.') <= most_dots_in_a_line) continue;
    throw TomlError(lines,
                    fmt::format("nested too deeply: the limit is {} dots in a line", most_dots_in_a_line));
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const int line = std::clamp(static_cast<int>(error.source().begin.line), 1, lines);
    const std::string_view cause = error.description();
    if (cause.find("TOML_MAX_NESTED_VALUES") != std::string_view::npos) {
      throw TomlError(line, fmt::format("nested too deeply: the limit is {} levels", TOML_MAX_NESTED_VALUES));
    }
    const bool ends_early = cause.find("end-of-file") != std::string_view::npos;
    throw TomlError(line, fmt::format("{}not valid TOML: {}", ends_early ? "truncated, so " : "", cause));
  }
}

}  // namespace headway
