#include "harness/tool/diagnose/symbols.hpp"

#include <fmt/format.h>

#include <charconv>
#include <utility>

#include "harness/base/os/os.hpp"
#include "harness/base/supervisor/supervisor.hpp"
#include "harness/base/support/error.hpp"

namespace headway::diagnosis {
namespace {

/// The frames at each offset of a module: more than one where functions were inlined.
using ModuleSymbols = std::map<std::uint32_t, Stack>;

std::string ask_addr2line(const std::string& module, const ModuleSymbols& wanted, Seconds time_left) {
  Command command{"addr2line", {"--addresses", "--functions", "--inlines", "--demangle", "--exe=" + module}};
  command.environment["DEBUGINFOD_URLS"] = "";  // a diagnosis must not wait for the network
  for (const auto& [offset, frames] : wanted) command.arguments.push_back(fmt::format("{:#x}", offset));
  std::string answer;
  try {
    supervise(command, {.timeout = time_left, .heeds_interrupts = false}, [&](std::string_view bytes) {
      answer += bytes;
      return std::nullopt;
    });
  } catch (const InputError&) {
    return {};  // it is not installed
  }
  return answer;
}

/// For each address, addr2line gives a line with it, and then two for each frame: "function" and "file:line".
void read_addr2line(std::string_view answer, const std::string& module, ModuleSymbols& symbols) {
  const auto lines = split(answer.substr(0, answer.rfind('\n')), '\n');
  std::uint32_t offset = 0;
  for (std::size_t at = 0; at + 1 < lines.size(); ++at) {
    const std::string_view line = lines[at];
    if (line.starts_with("0x")) {
      std::from_chars(line.data() + 2, line.data() + line.size(), offset, 16);
      continue;
    }
    Frame frame{module, offset, line == "??" ? "" : std::string(line)};
    const std::string_view place = lines[++at];
    if (const auto colon = place.rfind(':'); colon != std::string_view::npos) {
      std::from_chars(place.data() + colon + 1, place.data() + place.size(), frame.line);
      if (frame.line > 0) frame.file = place.substr(0, colon);
    }
    symbols[offset].push_back(std::move(frame));
  }
}

}  // namespace

void add_symbols(Trace& trace, Seconds time_limit) {
  std::map<std::string, ModuleSymbols> modules;
  std::vector<Stack*> stacks;
  for (Process& process : trace.processes) {
    for (std::string& kernel : process.kernels) kernel = os::demangled(kernel);
    for (Stack& stack : process.stacks) {
      stacks.push_back(&stack);
      for (const Frame& frame : stack) modules[frame.module].try_emplace(frame.offset);
    }
  }
  // One huge library must not use up the others' time.
  const Clock::time_point deadline = from_now(time_limit);
  for (auto& [module, symbols] : modules) {
    const Seconds share = Seconds(deadline - Clock::now()) / 2;
    if (share.count() > 0) read_addr2line(ask_addr2line(module, symbols, share), module, symbols);
  }
  for (Stack* stack : stacks) {
    for (const Frame& frame : std::exchange(*stack, {})) {
      const Stack& named = modules[frame.module][frame.offset];
      stack->insert(stack->end(), named.begin(), named.end());
      if (named.empty()) stack->push_back(frame);
    }
  }
}

}  // namespace headway::diagnosis
