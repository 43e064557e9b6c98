#pragma once

#include <algorithm>

#include "harness/tool/diagnose/trace.hpp"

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
    return added;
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
