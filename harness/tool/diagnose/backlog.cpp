#include "harness/tool/diagnose/backlog.hpp"

#include <algorithm>
#include <set>

namespace headway::diagnosis {
namespace {

bool orders_with_legacy(const StreamId& stream) {
  return stream.kind == StreamKind::blocking || stream.kind == StreamKind::per_thread;
}

template <class Key>
Work* work_at(const std::map<Key, Work*>& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : found->second;
}

/// Visits the unfinished work that the frontier waits for, and goes on past each piece that `visit` takes.
template <class Visit>
void walk_back(std::vector<Work*> frontier, const Visit& visit) {
  while (!frontier.empty()) {
    Work* work = frontier.back();
    frontier.pop_back();
    if (work == nullptr || work->finished || !visit(*work)) continue;
    frontier.insert(frontier.end(), {work->previous, work->event});
    frontier.insert(frontier.end(), work->implied.begin(), work->implied.end());
  }
}

/// Another thread may have added to a stream while the call was waiting. The call says nothing about that.
void finish_for(const Call& call, std::vector<Work*> frontier) {
  for (Work*& work : frontier) {
    const auto came_later = [&] { return work->call != &call && work->call->ended > call.began; };
    while (work != nullptr && !work->finished && came_later()) work = work->previous;
  }
  walk_back(std::move(frontier), [](Work& work) { return work.finished = true; });
}

}  // namespace

Backlog::Backlog(std::span<const Call> calls) {
  work_.reserve(calls.size());  // the pieces point at each other
  for (const Call& call : calls) {
    if (call.result != CallResult::success) continue;
    if (submits(call.operation)) submit(call);
    if (!awaits(call.operation) && call.operation != Operation::teardown) continue;

    finish_for(call, frontier_of(call));
    // Otherwise each sync of the device would go over every stream that there ever was.
    if (call.stream.kind == StreamKind::none && call.event == 0) {
      std::erase_if(contexts_[call.stream.context].last,
                    [](const auto& last) { return last.second->finished; });
    }
  }
}

void Backlog::submit(const Call& call) {
  Context& context = contexts_[call.stream.context];
  Work& work = work_.emplace_back(Work{&call, work_at(context.last, call.stream)});
  if (call.operation == Operation::wait_event) work.event = work_at(events_, call.event);
  if (call.operation == Operation::record_event) events_[call.event] = &work;

  if (call.stream.kind == StreamKind::legacy) {
    for (const auto& [stream, last] : context.last_since_legacy) work.implied.push_back(last);
    context.last_since_legacy.clear();
  } else if (orders_with_legacy(call.stream)) {
    Work* legacy = work_at(context.last, {call.stream.context, StreamKind::legacy});
    if (legacy != nullptr && !context.last_since_legacy.contains(call.stream)) work.implied.push_back(legacy);
    context.last_since_legacy[call.stream] = &work;
  }
  context.last[call.stream] = &work;
}

std::vector<Work*> Backlog::frontier_of(const Call& call) const {
  if (call.operation == Operation::event_sync || call.operation == Operation::event_query)
    return {work_at(events_, call.event)};
  const auto found = contexts_.find(call.stream.context);
  if (found == contexts_.end()) return {};
  const Context& context = found->second;

  std::vector<Work*> frontier;
  if (call.operation == Operation::device_sync || call.operation == Operation::teardown) {
    for (const auto& [stream, last] : context.last) frontier.push_back(last);
    return frontier;
  }
  frontier.push_back(work_at(context.last, call.stream));
  if (call.stream.kind == StreamKind::legacy) {
    for (const auto& [stream, last] : context.last_since_legacy) frontier.push_back(last);
  } else if (orders_with_legacy(call.stream) && submits(call.operation)) {
    frontier.push_back(work_at(context.last, {call.stream.context, StreamKind::legacy}));
  }
  return frontier;
}

WorkList Backlog::unfinished() const {
  WorkList list;
  for (const Work& work : work_) {
    if (!work.finished) list.push_back(&work);
  }
  return list;
}

WorkList Backlog::unfinished_in(std::uint32_t context) const {
  WorkList list = unfinished();
  std::erase_if(list, [&](const Work* work) { return work->call->stream.context != context; });
  return list;
}

WorkList Backlog::ahead_of(const Call& call) const {
  std::set<const Work*> seen;  // ordered by address, and so by submission
  walk_back(frontier_of(call), [&](const Work& work) { return seen.insert(&work).second; });
  return {seen.begin(), seen.end()};
}

std::map<StreamId, WorkList> by_stream(const WorkList& work) {
  std::map<StreamId, WorkList> streams;
  for (const Work* piece : work) streams[piece->call->stream].push_back(piece);
  return streams;
}

const Work* first_holder(const WorkList& work) {
  const auto found =
      std::ranges::find_if(work, [](const Work* piece) { return can_hold(piece->call->operation); });
  return found == work.end() ? nullptr : *found;
}

}  // namespace headway::diagnosis
