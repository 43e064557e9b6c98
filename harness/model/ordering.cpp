#include "harness/model/ordering.hpp"

namespace headway::ordering {
namespace {

bool orders_with_legacy(const StreamId& stream) {
  return stream.kind == StreamKind::blocking || stream.kind == StreamKind::per_thread;
}

template <class Key>
Node node_at(const std::map<Key, Node>& nodes, const std::type_identity_t<Key>& key) {
  const auto found = nodes.find(key);
  return found == nodes.end() ? no_node : found->second;
}

void link(std::vector<Edge>& edges, Node earlier, Rule rule) {
  if (earlier != no_node) edges.push_back({earlier, rule});
}

/// Whether it is sure to come behind all blocking streams. One document says so of a wait in the legacy
/// stream, but another lets a wait do nothing once its event is complete, which a list of calls cannot rule
/// out.
bool is_barrier(const Call& call) {
  return call.stream.kind == StreamKind::legacy && call.operation != Operation::wait_event;
}

bool has_return(const Call& call) {
  return headway::row_of(call.operation).awaits != Awaits::nothing || call.first_launch;
}

}  // namespace

void Order::edges_of_work(const Call& call, const Context& context, std::vector<Edge>& edges) const {
  const Node previous = node_at(context.last, call.stream);
  if (call.stream.kind != StreamKind::none) link(edges, previous, Rule::stream_order);
  link(edges, context.wait_of_all, Rule::event_wait);
  if (call.operation == Operation::context_record) {
    for (const auto& [stream, last] : context.last) link(edges, last, Rule::event_wait);
  }
  if (call.stream.kind == StreamKind::legacy) {
    for (const auto& [stream, last] : context.since_legacy) {
      const Rule rule =
          stream.kind == StreamKind::per_thread ? Rule::legacy_after_per_thread : Rule::legacy_after_blocking;
      link(edges, last, is_barrier(call) ? rule : Rule::legacy_wait);
    }
  } else if (orders_with_legacy(call.stream)) {
    const Node legacy = node_at(context.last, {call.stream.context, StreamKind::legacy});
    const bool per_thread = call.stream.kind == StreamKind::per_thread;
    if (previous == no_node || previous < legacy)
      link(edges, legacy, per_thread ? Rule::per_thread_after_legacy : Rule::blocking_after_legacy);
  }

  const auto follow = [&](Operation source, Rule rule) {
    link(edges, node_at(latest_, {source, call.handle}), rule);
  };
  if (call.operation == Operation::wait_event || call.operation == Operation::context_wait)
    follow(Operation::record_event, Rule::event_wait);
  if (call.operation == Operation::value_wait) follow(Operation::value_write, Rule::value_wait);
  if (call.operation == Operation::semaphore_wait) follow(Operation::semaphore_signal, Rule::semaphore_wait);
  if (call.operation == Operation::graph_launch) follow(Operation::graph_launch, Rule::graph_relaunch);
}

/// Steps back through a stream, past what was put there while the call was already waiting.
Node Order::known_to(const Call& call, Node node) const {
  while (node != no_node && call_of(node) + call.overlapped >= calls_) {
    const std::span<const Edge> edges = ahead_of(node);
    const bool in_stream = !edges.empty() && edges.front().rule == Rule::stream_order;
    node = in_stream ? edges.front().earlier : no_node;
  }
  return node;
}

void Order::edges_of_stream_sync(const Call& call, const Context& context, std::vector<Edge>& edges) const {
  const Rule rule = queries(call.operation) ? Rule::stream_query : Rule::stream_sync;
  if (const auto found = context.awaited.find(call.stream); found != context.awaited.end()) {
    const auto& [last, later_waits] = found->second;
    link(edges, known_to(call, last), rule);
    for (const Node wait : later_waits) {
      for (const Edge& edge : ahead_of(wait)) {
        if (edge.rule == Rule::event_wait && known_to(call, wait) == wait) link(edges, edge.earlier, rule);
      }
    }
    if (call.stream.kind == StreamKind::legacy && context.last.at(call.stream) != last)
      link(edges, known_to(call, context.last.at(call.stream)), Rule::legacy_sync);
  }
  if (call.stream.kind != StreamKind::legacy) return;
  for (const auto& [stream, last] : context.since_legacy)
    link(edges, known_to(call, last), Rule::legacy_sync);
}

void Order::edges_of_return(const Call& call, const Context& context, std::vector<Edge>& edges) const {
  const auto await_each = [&](const Latest& streams, Rule rule) {
    for (const auto& [stream, last] : streams) link(edges, known_to(call, last), rule);
  };
  const bool asks = queries(call.operation);
  if (call.operation == Operation::stream_sync || call.operation == Operation::stream_query) {
    edges_of_stream_sync(call, context, edges);
  } else if (call.operation == Operation::event_sync || call.operation == Operation::event_query) {
    // A record that overlaps the call leaves open which record the call saw.
    const Node record = node_at(latest_, {Operation::record_event, call.handle});
    if (known_to(call, record) == record) link(edges, record, asks ? Rule::event_query : Rule::event_sync);
  } else if (call.operation == Operation::device_sync) {
    await_each(context.since_device_sync, Rule::device_sync);
  } else if (call.operation != Operation::blocking_copy) {
    await_each(context.since_device_sync, Rule::hidden_wait);
  }
}

std::vector<Edge> Order::ahead_of(const Call& call) const {
  static const Context unused;
  const auto found = contexts_.find(call.stream.context);
  const Context& context = found == contexts_.end() ? unused : found->second;
  std::vector<Edge> edges;
  if (submits(call.operation)) edges_of_work(call, context, edges);
  if (has_return(call)) edges_of_return(call, context, edges);
  return edges;
}

std::span<const Edge> Order::ahead_of(Node node) const {
  const std::size_t begin = node == 0 ? 0 : nodes_[node - 1].edges_end;
  return std::span(edges_).subspan(begin, nodes_[node].edges_end - begin);
}

Node Order::close_node() {
  nodes_.push_back({calls_, edges_.size()});
  return static_cast<Node>(nodes_.size() - 1);
}

Node Order::add_graph(Node start, std::span<const std::uint32_t> parents) {
  std::uint32_t has_children = 0;
  for (const std::uint32_t own : parents) {
    if (own == 0) link(edges_, start, Rule::stream_order);
    for (Node parent = 0; parent < parents.size(); ++parent) {
      if ((own >> parent & 1U) != 0) link(edges_, start + 1 + parent, Rule::graph_edge);
    }
    has_children |= own;
    close_node();
  }
  for (Node leaf = 0; leaf < parents.size(); ++leaf) {
    if ((has_children >> leaf & 1U) == 0) link(edges_, start + 1 + leaf, Rule::stream_order);
  }
  return close_node();
}

/// A record only notes what a stream holds, and a wait only holds its later work. Neither is a task that the
/// legacy stream's rules would make a sync wait behind.
void Order::note_awaited(const Call& call, Awaited& awaited, Node start, Node end) const {
  const bool is_task = call.operation != Operation::record_event && call.operation != Operation::wait_event;
  const bool follows_more = std::ranges::any_of(ahead_of(start), [&](const Edge& edge) {
    return involves_legacy_stream(edge.rule) ||
           (edge.rule == Rule::stream_order && edge.earlier != awaited.last);
  });
  if (is_task || !follows_more) {
    awaited = {end};
  } else if (call.operation == Operation::wait_event) {
    awaited.later_waits.push_back(end);
  }
}

void Order::note_work(const Call& call, Context& context, Node start, Node end) {
  note_awaited(call, context.awaited[call.stream], start, end);
  context.last[call.stream] = end;
  context.since_device_sync[call.stream] = end;
  if (is_barrier(call)) context.since_legacy.clear();
  if (orders_with_legacy(call.stream)) context.since_legacy[call.stream] = end;
  if (call.operation == Operation::context_wait) context.wait_of_all = end;
  const bool records = call.operation == Operation::context_record;
  if (call.handle != 0) latest_[{records ? Operation::record_event : call.operation, call.handle}] = end;
}

Nodes Order::add(const Call& call) {
  Context& context = contexts_[call.stream.context];
  const bool follows_return = last_return_ != no_node && call_of(last_return_) + call.overlapped < calls_;
  const Node host = follows_return ? last_return_ : no_node;
  Nodes nodes;
  // A first launch waits before it submits, so the edges of a return are found first.
  std::vector<Edge> awaited;
  if (has_return(call)) edges_of_return(call, context, awaited);

  if (submits(call.operation)) {
    edges_of_work(call, context, edges_);
    link(edges_, host, Rule::host_order);
    nodes.work = close_node();
    note_work(call, context, nodes.work, call.graph.empty() ? nodes.work : add_graph(nodes.work, call.graph));
  }
  if (has_return(call)) {
    edges_.insert(edges_.end(), awaited.begin(), awaited.end());
    if (call.operation == Operation::blocking_copy) link(edges_, nodes.work, Rule::blocking_copy);
    link(edges_, host, Rule::host_order);
    last_return_ = nodes.returned = close_node();
  }

  // Otherwise each sync of the device would go over every stream that there ever was.
  if (call.operation == Operation::device_sync) {
    std::erase_if(context.since_device_sync,
                  [&](const auto& last) { return known_to(call, last.second) == last.second; });
  }
  // Nothing says that the legacy stream waits for a stream that is gone.
  if (call.operation == Operation::stream_destroy) context.since_legacy.erase(call.stream);
  ++calls_;
  return nodes;
}

}  // namespace headway::ordering
