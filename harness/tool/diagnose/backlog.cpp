#include "harness/tool/diagnose/backlog.hpp"

#include <algorithm>
#include <set>

namespace headway::diagnosis {
namespace {

ordering::Call to_ordering(const Call& call, std::size_t overlapped = 0) {
  return {.operation = call.operation,
          .stream = call.stream,
          .handle = call.event,
          .first_launch = call.first_launch,
          .overlapped = overlapped};
}

/// A hidden wait that returned proves nothing. Only a teardown has to wait.
bool counts_for(const Call& call, ordering::Rule rule) {
  return rule != ordering::Rule::host_order &&
         (rule != ordering::Rule::hidden_wait || call.operation == Operation::teardown);
}

}  // namespace

template <class Visit>
void Backlog::walk_back(std::span<const ordering::Edge> edges, const Call& call, const Visit& visit) const {
  for (std::vector frontier(edges.begin(), edges.end()); !frontier.empty();) {
    const auto [node, rule] = frontier.back();
    frontier.pop_back();
    if (!counts_for(call, rule) || work_[node].finished || !visit(node)) continue;
    std::ranges::copy(order_.ahead_of(node), std::back_inserter(frontier));
  }
}

Backlog::Backlog(std::span<const Call> calls) {
  work_.reserve(2 * calls.size());  // the pieces point at each other
  std::vector<Seconds> returns;
  for (const Call& call : calls) {
    const bool matters =
        submits(call.operation) || awaits(call.operation) || call.operation == Operation::teardown;
    if (call.result != CallResult::success || !matters) continue;
    // Another thread may have added to a stream while the call was waiting.
    const auto meanwhile =
        std::ranges::partition_point(returns, [&](Seconds ended) { return ended <= call.began; });
    add(call, returns.end() - meanwhile);
    returns.push_back(call.ended.value_or(call.began));
  }
}

void Backlog::add(const Call& call, std::size_t overlapped) {
  const ordering::Nodes nodes = order_.add(to_ordering(call, overlapped));
  work_.resize(order_.size(), {.finished = true});
  if (nodes.work != ordering::no_node) {
    Work& work = work_[nodes.work] = {&call};
    for (const auto& [earlier, rule] : order_.ahead_of(nodes.work)) {
      if (rule == ordering::Rule::event_wait) work.event = &work_[earlier];
      if (involves_legacy_stream(rule)) work.implied.push_back(&work_[earlier]);
    }
  }
  if (nodes.returned != ordering::no_node) finish(order_.ahead_of(nodes.returned), call);
  if (call.marker >= Marker::passed && nodes.work != ordering::no_node) {
    finish(order_.ahead_of(nodes.work), call);
    work_[nodes.work].finished = true;
  }
}

void Backlog::finish(std::span<const ordering::Edge> edges, const Call& call) {
  walk_back(edges, call, [&](ordering::Node node) { return work_[node].finished = true; });
}

void Backlog::note_started(const Work& piece) {
  finish(order_.ahead_of(static_cast<ordering::Node>(&piece - work_.data())), *piece.call);
}

WorkList Backlog::behind(const Work& piece) const {
  WorkList list;
  std::vector<bool> held(work_.size());
  held[&piece - work_.data()] = true;
  for (auto node = static_cast<ordering::Node>(&piece - work_.data() + 1); node < work_.size(); ++node) {
    held[node] = !work_[node].finished && std::ranges::any_of(order_.ahead_of(node), [&](const auto& edge) {
      return held[edge.earlier];
    });
    if (held[node]) list.push_back(&work_[node]);
  }
  return list;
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
  walk_back(order_.ahead_of(to_ordering(call)), call,
            [&](ordering::Node node) { return seen.insert(&work_[node]).second; });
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
