#include "harness/tool/diagnose/gather/tools.hpp"

#include <algorithm>

#include "harness/base/support/error.hpp"
#include "harness/base/support/text.hpp"

namespace headway::diagnosis {

std::optional<ToolOutput> run_tool(Command command, Seconds limit, const Listener& time_left) {
  constexpr std::size_t most_bytes = std::size_t{256} << 20U;
  command.environment["DEBUGINFOD_URLS"] = "";  // a diagnosis must not wait for the network
  command.environment["LC_ALL"] = "C";
  ToolOutput output;
  try {
    const Execution execution =
        supervise(command, {.timeout = limit, .abandon_after = Seconds(0.2), .heeds_interrupts = false},
                  [&](std::string_view bytes) {
                    if (output.text.size() < most_bytes) output.text += bytes;
                    return time_left ? time_left(output.text) : std::nullopt;
                  });
    output.errors = execution.output;
    output.in_time = execution.exit.has_value();
  } catch (const InputError&) {
    return std::nullopt;
  }
  return output;
}

std::string complaint_in(std::string_view errors, std::initializer_list<std::string_view> marks) {
  const auto lines = split(trim(errors), '\n');
  const auto marked = std::ranges::find_if(lines, [&](std::string_view line) {
    return std::ranges::any_of(marks, [&](std::string_view mark) {
      return line.find(mark) != std::string_view::npos;
    });
  });
  std::string_view line = lines.empty() ? "" : lines.back();
  if (marked != lines.end()) line = *marked;
  line = trim(line.substr(0, 300));
  return std::string(line.substr(0, line.find_last_not_of('.') + 1));
}

}  // namespace headway::diagnosis
