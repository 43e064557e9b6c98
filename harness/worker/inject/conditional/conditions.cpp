#include "harness/worker/inject/conditional/conditions.hpp"

#include <random>

#include "harness/base/os/os.hpp"
#include "harness/model/scenario.hpp"

namespace headway::inject {
namespace {

using enum Operation;

constexpr bool any_call(Operation /*operation*/) { return true; }
constexpr bool names_stream(Operation operation) { return operation != event_query; }
template <Operation... operations>
constexpr bool one_of(Operation operation) {
  return ((operation == operations) || ...);
}
constexpr auto names_event = one_of<record_event, wait_event, event_query>;
constexpr auto takes_record = one_of<wait_event, event_query>;

bool is_created(cudaStream_t stream) { return stream != cudaStreamLegacy && stream != cudaStreamPerThread; }

template <unsigned times>
bool once_in(const Circumstances& /*now*/) {
  static std::mt19937 dice(std::stoul(os::environment_variable(seed_variable).value_or("1")));
  return dice() % times == 0;
}

constexpr auto table = std::to_array<Trigger>({
    {"with_priority", "its stream has a priority", names_stream,
     [](const Circumstances& now) { return now.stream.priority != 0; }},
    {"in_blocking_stream", "its stream was created as a blocking one", names_stream,
     [](const Circumstances& now) {
       return is_created(now.call.stream) && now.stream.flags == cudaStreamDefault;
     }},
    {"in_per_thread_stream", "its stream is a per-thread one", names_stream,
     [](const Circumstances& now) { return now.call.stream == cudaStreamPerThread; }},
    {"after_copy", "the last work in its stream was a copy", names_stream,
     [](const Circumstances& now) { return now.stream.last == copy; }},
    {"after_wait", "the last work in its stream was a wait for an event", names_stream,
     [](const Circumstances& now) { return now.stream.last == wait_event; }},
    {"in_deep_queue", "its stream has had 256 submissions since it was last seen idle", names_stream,
     [](const Circumstances& now) { return now.stream.unawaited >= 256; }},
    {"on_other_thread", "the call is not the main thread's", any_call,
     [](const Circumstances& now) { return !now.on_main_thread; }},
    {"through_driver_api", "the call is one of the driver API", any_call,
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
});

}  // namespace

std::span<const Trigger> triggers() { return table; }

}  // namespace headway::inject
