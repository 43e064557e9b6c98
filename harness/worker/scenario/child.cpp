#include "harness/worker/scenario/child.hpp"

#include <map>

#include "harness/base/os/os.hpp"
#include "harness/worker/scenario/gate.hpp"

namespace headway {
namespace {

constexpr int inconclusive_status = 254;
constexpr const char* time_mark = "the clock starts here";

std::map<std::string, int (*)()>& roles() {
  static std::map<std::string, int (*)()> declared;
  return declared;
}

}  // namespace

Role::Role(std::string name, int (*body)()) : name_(std::move(name)) { roles()[name_] = body; }

int Role::play(const Environment& environment) const {
  const std::string child = "a second process, " + name_;
  step(child);
  const Execution execution =
      supervise({os::executable_path(), {"--role", name_}, environment}, {.timeout = role_timeout});
  if (!execution.exit) conclude(Outcome::timeout, child);
  if (!execution.exit->crash.empty()) conclude(Outcome::crash, execution.exit->crash + " in " + child);
  assume(execution.exit->code != inconclusive_status, child + ", could not be set up");
  return static_cast<int>(execution.exit->code);
}

Seconds Role::time_to_go(AtMark action) const {
  step("a second process, " + name_);
  std::string printed;
  std::optional<Clock::time_point> marked;
  const auto listen = [&](std::string_view bytes) -> std::optional<Seconds> {
    printed += bytes;
    if (marked || printed.find(time_mark) == std::string::npos) return std::nullopt;
    marked = Clock::now();
    return action == AtMark::kill ? std::optional(Seconds::zero()) : std::nullopt;
  };
  supervise({os::executable_path(), {"--role", name_}}, {.timeout = role_timeout}, listen);
  assume(marked.has_value(), "the second process did not get ready");
  return since(*marked);
}

void Role::mark_time() {
  std::puts(time_mark);
  std::fflush(stdout);
}

std::optional<int> Role::dispatch(const std::vector<std::string>& arguments) {
  if (arguments.size() != 2 || arguments[0] != "--role" || !roles().contains(arguments[1]))
    return std::nullopt;
  try {
    return roles().at(arguments[1])();
  } catch (const Concluded& end) {
    return is_conclusive(end.outcome) ? 1 : inconclusive_status;
  }
}

int run_a_kernel() {
  prepare();
  const Stream stream;
  return Marker(stream).arrives() ? 0 : 1;
}

const Role kernel_runner("run_a_kernel", run_a_kernel);

}  // namespace headway
