#include "harness/tool/diagnose/gather/symbols.hpp"

#include <fmt/format.h>

#include <charconv>
#include <set>
#include <utility>

#include "harness/tool/diagnose/frames.hpp"
#include "harness/tool/diagnose/gather/tools.hpp"

namespace headway::diagnosis {
namespace {

/// The frames at each offset of a module: more than one where functions were inlined.
using ModuleSymbols = std::map<std::uint32_t, Stack>;

std::string ask_addr2line(const std::string& module, const ModuleSymbols& wanted, Seconds time_left) {
  Command command{"addr2line", {"--addresses", "--functions", "--inlines", "--demangle", "--exe=" + module}};
  for (const auto& [offset, frames] : wanted) command.arguments.push_back(fmt::format("{:#x}", offset));
  return run_tool(command, time_left).value_or(ToolOutput{}).text;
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
      frame.library = is_library_source(frame.file);
    }
    symbols[offset].push_back(std::move(frame));
  }
}

/// With no line to go by, addr2line gives the nearest symbol below an address, even if that ends before it.
void drop_guessed_names(const std::string& module, ModuleSymbols& symbols, Seconds time_left) {
  std::set<std::uint32_t> guessed;
  for (const auto& [offset, frames] : symbols) {
    if (frames.size() == 1 && frames[0].line == 0 && !frames[0].function.empty()) guessed.insert(offset);
  }
  for (const char* table : {"--no-demangle", "--dynamic"}) {
    if (guessed.empty()) return;
    const auto listing =
        run_tool({"nm", {table, "--print-size", "--defined-only", "--no-sort", "--", module}}, time_left);
    const std::string text = listing.value_or(ToolOutput{}).text;
    for (const std::string_view line : split(text, '\n')) {
      const auto words = split(line, ' ');  // address, size, type and name
      std::uint32_t start = 0;
      std::uint32_t size = 0;
      if (words.size() < 4) continue;
      std::from_chars(words[0].data(), words[0].data() + words[0].size(), start, 16);
      std::from_chars(words[1].data(), words[1].data() + words[1].size(), size, 16);
      if (start + size > start) guessed.erase(guessed.lower_bound(start), guessed.lower_bound(start + size));
    }
  }
  for (const std::uint32_t offset : guessed) symbols[offset].front().function.clear();
}

}  // namespace

void add_symbols(Trace& trace, Seconds time_limit) {
  std::map<std::string, ModuleSymbols> modules;
  std::vector<Stack*> stacks;
  for (Process& process : trace.processes) {
    if (std::exchange(process.has_symbols, true)) continue;
    for (Stack& stack : process.stacks) {
      stacks.push_back(&stack);
      for (const Frame& frame : stack) modules[frame.module].try_emplace(frame.offset);
    }
  }
  // One huge library must not use up the others' time.
  const Clock::time_point deadline = from_now(time_limit);
  for (auto& [module, symbols] : modules) {
    const Seconds share = Seconds(deadline - Clock::now()) / 2;
    if (share.count() <= 0 || is_framework(module)) continue;
    read_addr2line(ask_addr2line(module, symbols, share), module, symbols);
    drop_guessed_names(module, symbols, share);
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
