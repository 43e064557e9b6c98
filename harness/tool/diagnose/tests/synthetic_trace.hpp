#pragma once

#include <algorithm>

#include "harness/tool/diagnose/diagnosis.hpp"

namespace headway::diagnosis {

/// Makes up the trace of one process, call by call. No GPU made these.
class SyntheticTrace {
 public:
  static constexpr StreamId no_stream{1, StreamKind::none};
  static constexpr StreamId legacy{1, StreamKind::legacy};
  static constexpr StreamId blocking(std::uint32_t number) { return {1, StreamKind::blocking, number}; }
  static constexpr StreamId apart(std::uint32_t number) { return {1, StreamKind::non_blocking, number}; }

  /// Adds a call that returned. The reference lasts until the next.
  Call& call(Operation operation, StreamId stream = no_stream, std::uint64_t event = 0) {
    Call& added = process.calls.emplace_back(next(operation, stream, event));
    added.ended = now_ += step;
    return added;
  }

  Call& launch(const std::string& kernel, StreamId stream) {
    if (std::ranges::count(process.kernels, kernel) == 0) process.kernels.push_back(kernel);
    Call& added = call(Operation::launch, stream);
    added.kernel = std::ranges::find(process.kernels, kernel) - process.kernels.begin() + 1;
    added.blocks = 1;
    added.ordinal =
        static_cast<std::uint32_t>(std::ranges::count(process.calls, added.kernel, &Call::kernel));
    ++process.launches;
    return added;
  }

  /// Adds a kernel that a debugger saw standing still.
  RunningKernel& see(const std::string& kernel, Posture posture = Posture::spinning) {
    if (!process.look) process.look.emplace();
    return process.look->kernels.emplace_back(
        RunningKernel{.name = kernel,
                      .blocks = 1,
                      .resident_blocks = 1,
                      .crowds = {{posture, 32, {.file = "app.cu", .line = 11}}}});
  }

  /// Adds a thread that is in this call at the end.
  Call& block(Operation operation, StreamId stream = no_stream, std::uint64_t event = 0) {
    return thread().latest.emplace(next(operation, stream, event));
  }

  Thread& thread() {
    return process.threads.emplace_back(
        Thread{static_cast<std::uint32_t>(process.threads.size() + 1), "app"});
  }

  /// Ends it at a timeout, long after the last call. If no thread was added, the one that made the calls is
  /// idle.
  [[nodiscard]] Trace timed_out() const {
    Trace trace{.state = ProgramState::timed_out, .seconds = Seconds(10), .processes = {process}};
    if (process.threads.empty()) trace.processes[0].threads.push_back({1, "app", process.calls.back()});
    return trace;
  }

  static std::string hazard_in(const Trace& trace) {
    const Diagnosis diagnosis = diagnose(trace);
    return diagnosis.findings.empty() ? "" : diagnosis.findings.at(0).hazard;
  }

  [[nodiscard]] std::string hazard() const { return hazard_in(timed_out()); }

  static std::string prose_of(const Trace& trace) { return to_prose(trace, diagnose(trace)); }
  [[nodiscard]] std::string prose() const { return prose_of(timed_out()); }

  Process process{.id = 7, .program = "app"};

 private:
  static constexpr Seconds step{1e-5};

  Call next(Operation operation, StreamId stream, std::uint64_t event) {
    return {.name = "cu_" + std::string(name_of(operation)),
            .operation = operation,
            .began = now_ += step,
            .stream = stream,
            .event = event};
  }

  Seconds now_{};
};

}  // namespace headway::diagnosis
