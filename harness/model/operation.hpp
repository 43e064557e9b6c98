#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// What the tracer says about a call. No CUDA header is needed to read it.
namespace headway {

/// What a call means for ordering and progress.
enum class Operation : std::uint8_t {
  other,
  // These put work into a stream.
  launch,
  graph_launch,
  host_function,
  copy,
  blocking_copy,  ///< To or from the host, and over on return.
  value_wait,
  record_event,
  wait_event,
  enqueue,
  // These wait for work, or ask about it.
  stream_sync,
  event_sync,
  device_sync,
  stream_query,
  event_query,
  // These are not meant to wait, and may.
  load,
  allocate,
  allocate_host,
  free,
  free_host,
  set_limit,
  start,  ///< Of the driver, a context or a stream.
  teardown,
};

constexpr auto names_of(Operation /*tag*/) {
  return std::to_array<std::string_view>(
      {"other",       "launch",       "graph_launch", "host_function", "copy",        "blocking_copy",
       "value_wait",  "record_event", "wait_event",   "enqueue",       "stream_sync", "event_sync",
       "device_sync", "stream_query", "event_query",  "load",          "allocate",    "allocate_host",
       "free",        "free_host",    "set_limit",    "start",         "teardown"});
}

constexpr bool submits(Operation op) { return op >= Operation::launch && op <= Operation::enqueue; }
/// Whether it is work that may never end of itself.
constexpr bool can_hold(Operation op) {
  return (op >= Operation::launch && op <= Operation::host_function) || op == Operation::value_wait;
}
constexpr bool queries(Operation op) { return op == Operation::stream_query || op == Operation::event_query; }
/// Whether success means that earlier work has finished.
constexpr bool awaits(Operation op) {
  return op == Operation::blocking_copy || (op >= Operation::stream_sync && op <= Operation::event_query);
}

enum class StreamKind : std::uint8_t { none, legacy, per_thread, blocking, non_blocking };

constexpr auto names_of(StreamKind /*tag*/) {
  return std::to_array<std::string_view>({"none", "legacy", "per_thread", "blocking", "non_blocking"});
}

/// Which end of a copy is host memory that is not pinned.
enum class Pageable : std::uint8_t { neither, source, destination };

constexpr auto names_of(Pageable /*tag*/) {
  return std::to_array<std::string_view>({"neither", "source", "destination"});
}

/// Whether a process's calls could be seen.
enum class Tracing : std::uint8_t { on, cupti_missing, cupti_taken, cupti_failed, no_buffer };

/// Saved traces hold these spellings.
constexpr auto names_of(Tracing /*tag*/) {
  return std::to_array<std::string_view>({"on", "cupti_missing", "cupti_taken", "cupti_failed", "no_record"});
}

/// A CUresult. The runtime gives these the same numbers.
enum class CallResult : std::int32_t {  // NOLINT(performance-enum-size): it holds any code
  success = 0,
  not_initialized = 3,
  not_ready = 600,
  launch_timeout = 702,
};

/// After one of these, all further work in the process fails.
constexpr bool is_sticky(CallResult result) {
  const auto code = static_cast<std::int32_t>(result);
  return code == 700 || code == 702 || code == 710 || (code >= 714 && code <= 719);
}

}  // namespace headway
