#pragma once

#include <string_view>

#include "harness/base/support/error.hpp"

#define TOML_MAX_NESTED_VALUES 16
// Typos such as "[[" at the end of a line break the parser's assertions, though it goes on to report them.
// Left on they abort, and under NDEBUG the optimizer may assume them.
#define TOML_ASSERT(condition) static_cast<void>(0)
#pragma push_macro("NDEBUG")
#undef NDEBUG
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

namespace headway {

class TomlError : public InputError {
 public:
  TomlError(int at_line, const std::string& cause) : InputError(cause), line(at_line) {}

  int line;
};

/// Throws TomlError for text that is malformed or nested too deeply.
toml::table parse_toml(std::string_view text);

inline int line_of(const toml::node& node) { return static_cast<int>(node.source().begin.line); }

}  // namespace headway
