#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <string_view>

// The one table of what CUDA's calls mean for order and progress. The ordering model, the injected drivers
// and the tracer all go by it. No CUDA header is needed to read it.
namespace headway {

enum class Operation : std::uint8_t {
  other,
  launch,
  graph_launch,
  host_function,
  copy,
  blocking_copy,  ///< To or from the host, and over on return.
  fill,
  value_write,
  value_wait,
  record_event,
  wait_event,
  stream_allocation,  ///< Or a stream-ordered free.
  enqueue,            ///< Any other work.
  stream_sync,
  event_sync,
  device_sync,
  stream_query,
  event_query,
  load,
  allocate,
  allocate_host,
  free,
  free_host,
  set_limit,
  start,  ///< Of the driver, a context or a stream.
  stream_destroy,
  teardown,
  context_record,  ///< An event captures all the work of a context.
  context_wait,    ///< All later work of a context waits for an event.
  begin_capture,
  end_capture,
  semaphore_signal,  ///< A trace has these two as a value's write and wait.
  semaphore_wait,
};

enum class Submits : std::uint8_t {
  nothing,
  work,
  holder,  ///< Work that may never end of itself.
};

enum class Awaits : std::uint8_t {
  nothing,
  asks,    ///< It returns at once, and success means that earlier work has ended.
  waits,   ///< It returns when earlier work has ended.
  hidden,  ///< It has been seen to wait for the whole context, which CUDA neither promises nor forbids.
};

struct CallRow {
  Operation operation;
  std::string_view name;  ///< Saved traces hold it.
  Submits submits = Submits::nothing;
  Awaits awaits = Awaits::nothing;
};

inline constexpr auto call_table = std::to_array<CallRow>({
    {Operation::other, "other"},
    {Operation::launch, "launch", Submits::holder},
    {Operation::graph_launch, "graph_launch", Submits::holder},
    {Operation::host_function, "host_function", Submits::holder},
    {Operation::copy, "copy", Submits::work},
    {Operation::blocking_copy, "blocking_copy", Submits::work, Awaits::waits},
    {Operation::fill, "fill", Submits::work},
    {Operation::value_write, "value_write", Submits::work},
    {Operation::value_wait, "value_wait", Submits::holder},
    {Operation::record_event, "record_event", Submits::work},
    {Operation::wait_event, "wait_event", Submits::work},
    {Operation::stream_allocation, "stream_allocation", Submits::work},
    {Operation::enqueue, "enqueue", Submits::work},
    {Operation::stream_sync, "stream_sync", Submits::nothing, Awaits::waits},
    {Operation::event_sync, "event_sync", Submits::nothing, Awaits::waits},
    {Operation::device_sync, "device_sync", Submits::nothing, Awaits::waits},
    {Operation::stream_query, "stream_query", Submits::nothing, Awaits::asks},
    {Operation::event_query, "event_query", Submits::nothing, Awaits::asks},
    {Operation::load, "load", Submits::nothing, Awaits::hidden},
    {Operation::allocate, "allocate"},
    {Operation::allocate_host, "allocate_host"},
    {Operation::free, "free", Submits::nothing, Awaits::hidden},
    {Operation::free_host, "free_host", Submits::nothing, Awaits::hidden},
    {Operation::set_limit, "set_limit", Submits::nothing, Awaits::hidden},
    {Operation::start, "start"},
    {Operation::stream_destroy, "stream_destroy"},
    {Operation::teardown, "teardown", Submits::nothing, Awaits::hidden},
    {Operation::context_record, "context_record", Submits::work},
    {Operation::context_wait, "context_wait", Submits::work},
    {Operation::begin_capture, "begin_capture"},
    {Operation::end_capture, "end_capture"},
    {Operation::semaphore_signal, "semaphore_signal", Submits::work},
    {Operation::semaphore_wait, "semaphore_wait", Submits::holder},
});

constexpr const CallRow& row_of(Operation operation) {
  return call_table.at(static_cast<std::size_t>(operation));
}
static_assert(std::ranges::all_of(call_table,
                                  [](const CallRow& row) { return &row == &row_of(row.operation); }));

constexpr auto names_of(Operation /*tag*/) {
  std::array<std::string_view, call_table.size()> names;
  std::ranges::transform(call_table, names.begin(), &CallRow::name);
  return names;
}

constexpr bool submits(Operation operation) { return row_of(operation).submits != Submits::nothing; }
constexpr bool can_hold(Operation operation) { return row_of(operation).submits == Submits::holder; }
constexpr bool queries(Operation operation) { return row_of(operation).awaits == Awaits::asks; }
/// Whether success means that earlier work has finished.
constexpr bool awaits(Operation operation) {
  return queries(operation) || row_of(operation).awaits == Awaits::waits;
}
/// Whether a driver that batches has to submit its work first. A load is left out, since most find their
/// kernel loaded already.
constexpr bool flushes(Operation operation) {
  return row_of(operation).awaits != Awaits::nothing && operation != Operation::load;
}

enum class StreamKind : std::uint8_t { none, legacy, per_thread, blocking, non_blocking };

constexpr auto names_of(StreamKind /*tag*/) {
  return std::to_array<std::string_view>({"none", "legacy", "per_thread", "blocking", "non_blocking"});
}

/// Created streams are numbered from 1 in their process; a per-thread stream has its thread's id.
struct StreamId {
  std::uint32_t context = 0;
  StreamKind kind = StreamKind::none;
  std::uint32_t number = 0;

  friend auto operator<=>(const StreamId&, const StreamId&) = default;
};

}  // namespace headway
