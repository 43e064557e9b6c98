#include "harness/worker/inject/conditional/conditions.hpp"

#include <algorithm>
#include <random>

#include "harness/base/os/os.hpp"
#include "harness/model/scenario.hpp"

namespace headway::inject {
namespace {

using enum Operation;

template <Operation... operations>
constexpr bool one_of(Operation operation) {
  return ((operation == operations) || ...);
}
/// Programs have these only through the driver API and in non-blocking streams, so few conditions suit them.
constexpr auto names_semaphore = one_of<semaphore_signal, semaphore_wait>;
constexpr bool names_stream_or_event(Operation operation) {
  return operation != context_wait && !names_semaphore(operation);
}
constexpr bool names_stream(Operation operation) {
  return names_stream_or_event(operation) && operation != event_query;
}
constexpr bool names_stream_or_semaphore(Operation operation) {
  return names_stream(operation) || names_semaphore(operation);
}
constexpr auto names_event = one_of<record_event, wait_event, event_query>;
constexpr auto takes_record = one_of<wait_event, event_query>;

bool is_created(cudaStream_t stream) { return stream != cudaStreamLegacy && stream != cudaStreamPerThread; }

template <unsigned times>
bool once_in(const Circumstances& /*now*/) {
  static std::mt19937 dice(std::stoul(os::environment_variable(seed_variable).value_or("1")));
  return dice() % times == 0;
}

/// By default a context has eight hardware queues, so more streams than that must share.
bool streams_share_queues(const Circumstances& now) {
  RecentStreams streams = now.recent_streams;
  std::ranges::sort(streams);
  const std::span distinct(streams.begin(), std::ranges::unique(streams).begin());
  return std::ranges::count_if(distinct, [](const auto* stream) { return stream != nullptr; }) > 8;
}

enum class Engine : std::uint8_t { none, compute, transfer, front_end, host };

constexpr Engine engine_of(Operation operation) {
  switch (operation) {
    case launch: return Engine::compute;
    case copy:
    case fill: return Engine::transfer;
    case value_write:
    case value_wait: return Engine::front_end;
    case host_function: return Engine::host;
    default: return Engine::none;
  }
}

bool follows_three_engines(const Circumstances& now) {
  const StreamHistory& stream = now.stream;
  std::array engines{engine_of(stream.last), engine_of(stream.before_last[0]),
                     engine_of(stream.before_last[1])};
  std::ranges::sort(engines);
  return stream.unawaited >= engines.size() && engines.front() != Engine::none &&
         std::ranges::adjacent_find(engines) == engines.end();
}

bool reverses_recent_copy(const Circumstances& now) {
  const cudaMemcpyKind earlier = now.stream.last_direction;
  const cudaMemcpyKind later = direction_of(now.call.details);
  return now.stream.is_recent(now.stream.copied_at) &&
         ((earlier == cudaMemcpyHostToDevice && later == cudaMemcpyDeviceToHost) ||
          (earlier == cudaMemcpyDeviceToHost && later == cudaMemcpyHostToDevice));
}

constexpr auto table = std::to_array<Trigger>({
    {"with_priority", "its stream has a priority", names_stream_or_semaphore,
     [](const Circumstances& now) { return now.stream.priority != 0; }},
    {"in_blocking_stream", "its stream was created as a blocking one", names_stream,
     [](const Circumstances& now) {
       return is_created(now.call.stream) && now.stream.flags == cudaStreamDefault;
     }},
    {"in_per_thread_stream", "its stream is a per-thread one", names_stream,
     [](const Circumstances& now) { return now.call.stream == cudaStreamPerThread; }},
    {"after_copy", "the last work in its stream was a copy", names_stream_or_semaphore,
     [](const Circumstances& now) { return now.stream.last == copy; }},
    {"after_wait", "the last work in its stream was a wait for an event", names_stream_or_semaphore,
     [](const Circumstances& now) { return now.stream.last == wait_event; }},
    {"in_deep_queue", "its stream has had 256 submissions since it was last seen idle", names_stream,
     [](const Circumstances& now) { return now.stream.unawaited >= 256; }},
    {"on_other_thread", "the call is not the main thread's", names_stream_or_event,
     [](const Circumstances& now) { return !now.on_main_thread; }},
    {"through_driver_api", "the call is one of the driver API", names_stream_or_event,
     [](const Circumstances& now) {
       return !now.call.details.name.starts_with("cuda") && !now.call.details.name.starts_with("__");
     }},
    {"with_timed_event", "its event keeps time", names_event,
     [](const Circumstances& now) { return (now.event.flags & cudaEventDisableTiming) == 0; }},
    {"after_first_waiter", "a stream is waiting for its event already", takes_record,
     [](const Circumstances& now) { return now.event.waiters != 0; }},
    {"when_large", "it covers more than 64 KiB", one_of<copy, fill>,
     [](const Circumstances& now) { return now.call.details.bytes > std::size_t{64} << 10U; }},
    {"after_update", "its graph has been updated", one_of<graph_launch>,
     [](const Circumstances& now) { return now.graph.updates != 0; }},
    {"once_in_2000", "chance has it, one time in 2,000", one_of<launch, record_event, wait_event>,
     once_in<2000>},
    {"once_in_50000", "chance has it, one time in 50,000", one_of<wait_event>, once_in<50'000>},
    {"after_thread_handover", "the last work in its stream came from another thread",
     names_stream_or_semaphore,
     [](const Circumstances& now) {
       return now.stream.unawaited != 0 && now.stream.last_submitter != std::this_thread::get_id();
     }},
    {"after_partial_wait", "the host has just seen an event end that has more work behind it in its stream",
     one_of<record_event, launch, copy, fill, host_function, graph_launch, stream_sync>,
     [](const Circumstances& now) { return now.stream.partly_awaited; }},
    {"after_fan_in", "its stream has just waited for events from three other streams", names_stream,
     [](const Circumstances& now) { return now.stream.unawaited != 0 && now.stream.joined.size() >= 3; }},
    {"among_many_streams", "the last 32 submissions went to more than eight streams",
     one_of<wait_event, record_event, launch, stream_sync>, streams_share_queues},
    {"with_moved_event", "its event, once waited for, is recorded anew in another stream", names_event,
     [](const Circumstances& now) {
       return now.call.operation == record_event ? now.event.would_move_to(now.stream) : now.event.moved;
     }},
    {"at_end_of_relay", "its event is at least the third in a chain with no work between them", names_event,
     [](const Circumstances& now) {
       return (now.call.operation == record_event ? now.stream.hops : now.event.relays) >= 2;
     }},
    {"after_reallocation", "its stream has lately freed memory and then allocated again",
     one_of<launch, copy, fill, graph_launch>,
     [](const Circumstances& now) { return now.stream.is_recent(now.stream.reallocated_at); }},
    {"after_moved_graph", "the last work in its stream was a graph that had last run in another",
     one_of<record_event, launch, copy, stream_sync>,
     [](const Circumstances& now) { return now.stream.unawaited != 0 && now.stream.ends_with_moved_graph; }},
    {"after_three_engines", "the last three pieces of work in its stream went to three different engines",
     one_of<record_event, launch, copy, fill, host_function>, follows_three_engines},
    {"on_turnaround", "it crosses the bus the other way from a recent copy in its stream", one_of<copy>,
     reverses_recent_copy},
    {"in_batch", "it is a batch of copies", one_of<copy>,
     [](const Circumstances& now) { return now.call.details.name == "cudaMemcpyBatchAsync"; }},
    {"when_dependent", "it is a dependent launch", one_of<launch>,
     [](const Circumstances& now) { return now.call.details.dependent; }},
    {"with_interprocess_event", "its event could be shared with another process", names_event,
     [](const Circumstances& now) { return (now.event.flags & cudaEventInterprocess) != 0; }},
    {"in_green_context", "it concerns a green context",
     one_of<wait_event, context_wait, record_event, launch, stream_sync>,
     [](const Circumstances& now) {
       return now.stream.green || now.call.details.name.starts_with("cuGreenCtx");
     }},
    {"in_second_context", "it concerns a second context", one_of<context_wait, record_event>,
     [](const Circumstances& /*now*/) { return is_in_second_context(); }},
    {"across_contexts", "its event was recorded in another context", one_of<wait_event>,
     [](const Circumstances& now) {
       return now.event.source != nullptr &&
              now.event.source->of_second_context != now.stream.of_second_context;
     }},
});

}  // namespace

std::span<const Trigger> triggers() { return table; }

}  // namespace headway::inject
