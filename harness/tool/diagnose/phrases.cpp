#include "harness/tool/diagnose/phrases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/tool/diagnose/changes.hpp"

namespace headway::diagnosis {
namespace {

std::span<const Frame> stack_at(const Process& process, std::size_t number) {
  if (number == 0 || number > process.stacks.size()) return {};
  constexpr std::size_t deepest = 64;
  const Stack& stack = process.stacks[number - 1];
  return std::span(stack).first(std::min(stack.size(), deepest));
}

/// Template instances run to thousands of letters.
std::string abridged(std::string name) {
  constexpr std::size_t longest = 120;
  if (name.size() <= longest) return name;
  std::size_t cut = longest;
  while (cut > 0 && (static_cast<unsigned char>(name[cut]) & 0xC0U) == 0x80U) --cut;
  return name.substr(0, cut) + "...";
}

/// Without its parameters, which the file and line make needless.
std::string bare_name(const std::string& function) {
  const std::string name = replace_all(function, "(anonymous namespace)::", "");
  if (name.ends_with("operator()")) return abridged(name);
  int depth = 0;
  for (std::size_t at = name.rfind(')') + 1; at > 0; --at) {
    depth += name[at - 1] == ')' ? 1 : 0;
    if (name[at - 1] == '(' && --depth == 0) return abridged(name.substr(0, at - 1));
  }
  return abridged(name);
}

/// The runtime's entry points are C functions with no source lines, linked statically or not.
bool is_runtime_entry(const Frame& frame) {
  return glob_matches("cuda?*", frame.function) && frame.line == 0 &&
         frame.function.find_first_of("(:") == std::string::npos && frame.function[4] >= 'A' &&
         frame.function[4] <= 'Z';
}

bool is_plumbing(const Frame& frame, const std::string& kernel) {
  constexpr auto made_by_nvcc = std::to_array<std::string_view>(
      {"*__device_stub_*", "__cudaLaunchKernel*", "__cudart*", "libcudart_static_*", "cudaError cuda*"});
  return is_runtime_entry(frame) || last_part_of(frame.module).starts_with("libcudart") ||
         last_part_of(frame.file) == "cuda_runtime.h" || (!kernel.empty() && frame.function == kernel) ||
         std::ranges::any_of(made_by_nvcc, [&](auto glob) { return glob_matches(glob, frame.function); });
}

}  // namespace

std::string kernel_of(const Process& process, const Call& call) {
  return call.kernel == 0 || call.kernel > process.kernels.size() ? "" : process.kernels[call.kernel - 1];
}

std::span<const Frame> callers_of(const Process& process, const Call& call) {
  const auto stack = stack_at(process, call.stack);
  const std::string kernel = kernel_of(process, call);
  // The runtime's inner functions may have any name, so all goes that lies within its outermost frame.
  std::size_t first = stack.size();
  while (first > 0 && !is_plumbing(stack[first - 1], kernel)) --first;
  return stack.subspan(first);
}

std::string runtime_call_of(const Process& process, const Call& call) {
  std::string outermost;
  for (const Frame& frame : stack_at(process, call.stack)) {
    if (is_runtime_entry(frame)) outermost = frame.function;
  }
  // What nvcc makes of <<<>>> calls an entry point of its own.
  if (outermost.empty() && std::ranges::any_of(stack_at(process, call.stack), [](const Frame& frame) {
        return frame.function.starts_with("__cudaLaunchKernel");
      })) {
    return "cudaLaunchKernel";
  }
  return outermost == call.name ? "" : outermost;
}

std::string phrase(const Frame& frame) {
  const std::string place = frame.line > 0
                                ? fmt::format("{}:{}", last_part_of(frame.file), frame.line)
                                : fmt::format("{}+{:#x}", last_part_of(frame.module), frame.offset);
  return frame.function.empty() ? place : bare_name(frame.function) + " at " + place;
}

std::string phrase(const StreamId& stream) {
  switch (stream.kind) {
    case StreamKind::none: return "an unknown stream";
    case StreamKind::legacy: return "the legacy stream";
    case StreamKind::per_thread: return fmt::format("the default stream of thread {}", stream.number);
    default: return fmt::format("stream {}", stream.number);
  }
}

std::string phrase(Seconds span) { return fmt::format("{:.1f} s", span.count()); }

std::string phrase(Change change) {
  if (change == Change::batching) return "imitated batching";
  return fmt::format("{}={}", setting_of(change).variable, setting_of(change).value);
}

std::string call_phrase(const Process& process, const Call& call) {
  const std::string runtime = runtime_call_of(process, call);
  return runtime.empty() ? call.name : fmt::format("{} ({})", runtime, call.name);
}

std::string work_phrase(const Process& process, const Call& call) {
  if (call.operation == Operation::launch) {
    const std::string kernel = kernel_of(process, call);
    return kernel.empty() ? "an unnamed kernel" : "kernel " + abridged(kernel);
  }
  if (call.operation == Operation::host_function) {
    const auto function = stack_at(process, call.function);
    if (function.empty()) return "a host function";
    // Whatever is inlined at its first instruction comes ahead of it.
    const Frame& frame = function.back();
    return "host function " + (frame.function.empty() ? phrase(frame) : bare_name(frame.function));
  }
  return call.operation == Operation::graph_launch ? "a graph" : call.name;
}

std::string placed_work_phrase(const Process& process, const Call& call) {
  return work_phrase(process, call) + " in " + phrase(call.stream);
}

std::string stance_phrase(const Process& process, const Stance& stance) {
  if (stance.call == nullptr) return "is outside CUDA";
  const Call& call = *stance.call;
  std::string what = call_phrase(process, call);
  if (call.operation == Operation::launch) what += " of " + work_phrase(process, call);
  if (call.stream.kind != StreamKind::none) what += " on " + phrase(call.stream);

  const std::string lasted = phrase(stance.lasted);
  switch (stance.activity) {
    case Activity::in_call: return fmt::format("has been in {} for {}", what, lasted);
    case Activity::polling: return fmt::format("has been polling {} for {}", what, lasted);
    case Activity::in_host_function:
      return fmt::format("has been in {} for {}", work_phrase(process, call), lasted);
    default: return fmt::format("has been outside CUDA for {}, since {}", lasted, what);
  }
}

}  // namespace headway::diagnosis
