#include "harness/tool/diagnose/gather/python_frames.hpp"

#include <algorithm>

#include "harness/base/support/json.hpp"
#include "harness/tool/diagnose/frames.hpp"
#include "harness/tool/diagnose/gather/tools.hpp"

namespace headway::diagnosis {
namespace {

Thread thread_of(const Json& dumped, std::uint32_t process) {
  Thread thread{.name = defaulted<std::string>(dumped, "thread_name")};
  thread.id = defaulted<std::uint32_t>(dumped, "os_thread_id", thread.name == "MainThread" ? process : 0);
  for (const Json& frame : required<Json>(dumped, "frames")) {
    const auto file = required<std::string>(frame, "filename");
    thread.python.push_back({.function = required<std::string>(frame, "name"),
                             .file = file,
                             .line = required<int>(frame, "line"),
                             .library = is_library_source(file)});
  }
  return thread;
}

}  // namespace

bool runs_python(const Process& process) {
  const auto is_python = [](std::string_view module) {
    return any_glob_matches({"python*", "libpython*"}, last_part_of(module));
  };
  return is_python(process.program) || std::ranges::any_of(process.stacks, [&](const Stack& stack) {
           return std::ranges::any_of(stack, is_python, &Frame::module);
         });
}

PythonView read_python_frames(std::uint32_t process) {
  const auto output =
      run_tool({"py-spy", {"dump", "--nonblocking", "--json", "--pid", std::to_string(process)}}, Seconds(2));
  if (!output) return {.problem = "py-spy is not installed. `pip install py-spy` gets it"};
  try {
    return reading("py-spy", [&] {
      PythonView view;
      for (const Json& thread : parse_json(output->text)) view.threads.push_back(thread_of(thread, process));
      return view;
    });
  } catch (const InputError&) {
    return {.problem =
                "py-spy could not read them (" + complaint_in(output->errors, {"rror", "ermission"}) + ")"};
  }
}

void add_python_frames(PythonView view, Process& process) {
  process.why_no_python = std::move(view.problem);
  for (Thread& thread : view.threads) {
    const auto known = std::ranges::find(process.threads, thread.id, &Thread::id);
    if (known == process.threads.end() || thread.id == 0) {
      process.threads.push_back(std::move(thread));
    } else {
      known->python = std::move(thread.python);
    }
  }
}

}  // namespace headway::diagnosis
