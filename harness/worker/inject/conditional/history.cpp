#include "harness/worker/inject/conditional/history.hpp"

namespace headway::inject {

StreamHistory& History::stream_of(const Call& call) {
  return streams_[{call.stream,
                   call.stream == cudaStreamPerThread ? std::this_thread::get_id() : std::thread::id()}];
}

Circumstances History::before(const Call& call) {
  return {call, stream_of(call), events_[call.details.event], graphs_[call.details.graph],
          std::this_thread::get_id() == main_thread_};
}

void History::add(const Call& call) {
  const Details& details = call.details;
  if (details.new_stream != nullptr) streams_[{*details.new_stream, {}}] = {details.flags, details.priority};
  if (details.new_event != nullptr) events_[*details.new_event] = {details.flags};
  if (details.new_graph != nullptr) graphs_[*details.new_graph] = {};
  if (details.name.starts_with("cudaGraphExec") && details.name != "cudaGraphExecDestroy")
    ++graphs_[details.graph].updates;

  StreamHistory& stream = stream_of(call);
  EventHistory& event = events_[details.event];
  switch (call.operation) {
    case Operation::record_event:
      event = {event.flags, event.records + 1, 0, call.stream, stream.last};
      break;
    case Operation::wait_event: ++event.waiters; break;
    case Operation::graph_launch: ++graphs_[details.graph].launches; break;
    case Operation::stream_sync:
    case Operation::stream_query: stream.unawaited = 0; break;
    default: break;
  }
  if (!submits(call.operation)) return;
  stream.last = call.operation;
  ++stream.submissions;
  ++stream.unawaited;
}

}  // namespace headway::inject
