#include "harness/tool/diagnose/traced_run.hpp"

#include <algorithm>
#include <utility>

#include "harness/base/os/os.hpp"
#include "harness/base/supervisor/supervisor.hpp"
#include "harness/model/trace_buffer.hpp"
#include "harness/tool/diagnose/buffer_folder.hpp"
#include "harness/tool/diagnose/diagnosis.hpp"

namespace headway::diagnosis {
namespace {

constexpr const char* injection_variable = "CUDA_INJECTION64_PATH";

/// Returns why it cannot be done, or nothing.
std::string inject_tracer(Command& command, const BufferFolder& folder) {
  const auto tracer = os::executable_path().parent_path().parent_path() / "libexec/headway/headway-tracer.so";
  if (const auto other = os::environment_variable(injection_variable).value_or("");
      !other.empty() && to_path(other) != tracer)
    return "CUPTI is taken by a profiler, since " + std::string(injection_variable) + " already names " +
           other;
  if (std::error_code missing; !exists(tracer, missing))
    return "this Headway has no tracer, which needs Linux and a toolkit with CUPTI to build";
  command.environment[injection_variable] = to_text(tracer);
  command.environment[tracer::folder_variable] = to_text(folder.path());
  return {};
}

/// Looks for stalls while the program runs.
class Lookout {
 public:
  Lookout(BufferFolder& folder, const Watch& watch, const Trace& blank)
      : folder_(folder), watch_(watch), blank_(blank) {}

  void look() {
    const Seconds now = folder_.age();
    if (now >= next_stock_) {
      folder_.take_stock();
      next_stock_ = now + Seconds(0.1);
    }
    if (now < next_look_) return;
    next_look_ = now + std::min(watch_.stall_after / 4, Seconds(1));

    Trace trace = blank_;
    trace.seconds = now;
    trace.patience = watch_.stall_after;
    trace.processes = folder_.read_quiet(watch_.stall_after);
    std::vector<Wait> waits = waits_in(trace);
    if (waits.empty()) return;
    const bool told = std::ranges::includes(told_, waits);
    told_ = std::move(waits);
    if (!told && watch_.on_stall) watch_.on_stall(trace);
    last_stall_ = std::move(trace);
    last_stall_noted_ = folder_.age();
  }

  /// The last stall, if it was over only just before `time`.
  [[nodiscard]] const Trace* stall_just_before(Seconds time) const {
    constexpr Seconds just{5};
    return last_stall_ && time - last_stall_noted_ <= just ? &*last_stall_ : nullptr;
  }

 private:
  using Wait = std::pair<std::uint32_t, Seconds>;

  static std::vector<Wait> waits_in(const Trace& trace) {
    std::vector<Wait> waits;
    for (const Process& process : trace.processes) {
      const Situation situation(trace, process);
      for (const Stance& stance : situation.stances) {
        if (stance.stuck) waits.emplace_back(stance.thread->id, stance.call->began);
      }
    }
    std::ranges::sort(waits);
    return waits;
  }

  BufferFolder& folder_;
  const Watch& watch_;
  const Trace& blank_;
  Seconds next_stock_{};
  Seconds next_look_{};
  std::vector<Wait> told_;
  std::optional<Trace> last_stall_;
  Seconds last_stall_noted_{};  ///< After the telling of it, which can take seconds.
};

ProgramState state_after(const Execution& execution) {
  if (execution.exit) return ProgramState::exited;
  return execution.ending == Ending::interrupted ? ProgramState::interrupted : ProgramState::timed_out;
}

bool failed_unexplained(const Trace& end) {
  if (end.state != ProgramState::exited || end.succeeded()) return false;
  const Diagnosis at_end = diagnose(end);
  return !at_end.stalled && at_end.findings.empty();
}

}  // namespace

Trace run_traced(Command command, const Watch& watch) {
  BufferFolder folder;
  Trace trace{.platform_batches = os::host_facts().at("os") == "wsl2",
              .untraced = inject_tracer(command, folder)};

  Lookout lookout(folder, watch, trace);
  Seconds last_look{};
  std::optional<std::vector<Process>> at_end;
  const auto read_buffers = [&] {
    folder.take_stock();
    at_end = folder.read_all(last_look);
  };
  // After Ctrl-C the program may have a checkpoint to save. After a timeout, only held work must get away.
  const auto last_call = [&](Ending ending) {
    read_buffers();
    std::error_code folder_is_gone;
    create_directory(folder.path() / tracer::release_name, folder_is_gone);
    return ending == Ending::interrupted && command.streams != Streams::captured ? Seconds(3) : Seconds(0.1);
  };
  const auto look = [&] {
    last_look = folder.age();
    lookout.look();
  };
  const Execution execution =
      supervise(command, {.timeout = watch.timeout.value_or(Seconds::max())}, {}, look, last_call);
  if (!at_end) read_buffers();

  trace.state = state_after(execution);
  trace.exit = execution.exit.value_or(Exit{});
  trace.seconds = last_look;
  trace.patience = std::min({watch.stall_after, Seconds(1), watch.timeout.value_or(Seconds::max()) / 2});
  trace.processes = std::move(*at_end);
  // A program with a time limit of its own gives up on a stall and fails. The stall is then what needs
  // explaining.
  if (const Trace* stall = lookout.stall_just_before(last_look);
      stall != nullptr && failed_unexplained(trace)) {
    trace.processes = stall->processes;
    for (Process& process : trace.processes) process.ended = stall->seconds;
  }
  return trace;
}

}  // namespace headway::diagnosis
