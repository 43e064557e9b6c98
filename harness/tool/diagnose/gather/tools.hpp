#pragma once

#include <optional>

#include "harness/base/supervisor/supervisor.hpp"

namespace headway::diagnosis {

struct ToolOutput {
  std::string text;
  std::string errors;
  bool in_time = false;
};

/// Runs a program that helps with a diagnosis. Empty if it is not installed. `time_left` sees all output so
/// far, and may move the deadline.
std::optional<ToolOutput> run_tool(Command command, Seconds limit, const Listener& time_left = {});

/// The first line of a tool's errors that holds one of the marks, or else its last line.
std::string complaint_in(std::string_view errors, std::initializer_list<std::string_view> marks = {});

}  // namespace headway::diagnosis
