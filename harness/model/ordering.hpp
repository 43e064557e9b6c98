#pragma once

#include <limits>
#include <map>
#include <span>
#include <vector>

#include "harness/model/calls.hpp"

// What CUDA promises about order: given a list of calls, what must come before what, and by which clause.
namespace headway::ordering {

/// Why one thing comes before another.
enum class Rule : std::uint8_t {
  stream_order,
  event_wait,
  blocking_after_legacy,
  legacy_after_blocking,
  per_thread_after_legacy,
  legacy_after_per_thread,
  value_wait,
  semaphore_wait,
  graph_edge,
  graph_relaunch,
  stream_sync,
  stream_query,
  event_sync,
  event_query,
  device_sync,
  blocking_copy,
  host_order,
  // These have been observed, and are not promised.
  legacy_sync,
  legacy_wait,
  hidden_wait,
};

struct RuleRow {
  std::string_view name;
  std::string_view clause;
  std::string_view statement;
};

inline constexpr auto rule_table = std::to_array<RuleRow>({
    {"stream_order", "STREAM-1", "work in one stream runs in order"},
    {"event_wait", "EVENT-2", "a wait for an event holds back later work"},
    {"blocking_after_legacy", "STREAM-2", "a blocking stream waits for the legacy stream"},
    {"legacy_after_blocking", "STREAM-2", "the legacy stream waits for blocking streams"},
    {"per_thread_after_legacy", "STREAM-4", "a per-thread stream waits for the legacy stream"},
    {"legacy_after_per_thread", "STREAM-4", "the legacy stream waits for per-thread streams"},
    {"value_wait", "MEMOP-1", "a wait for a value holds back later work"},
    {"semaphore_wait", "EXTSEM-3", "a wait for a semaphore holds back later work"},
    {"graph_edge", "GRAPH-1", "a graph's node waits for its parents"},
    {"graph_relaunch", "GRAPH-2", "a graph's launch waits for its earlier launches"},
    {"stream_sync", "STREAM-6", "a stream sync waits for the stream's work"},
    {"stream_query", "STREAM-7", "a stream is not idle while it has work"},
    {"event_sync", "EVENT-1", "an event sync waits for the work that the event captured"},
    {"event_query", "EVENT-5", "an event is not complete while its work is pending"},
    {"device_sync", "STREAM-6", "a device sync waits for all work"},
    {"blocking_copy", "COPY-4", "a blocking copy has ended when it returns"},
    {"host_order", "FP-5", "work starts only after the call that submits it"},
    {"legacy_sync", "STREAM-2", "a sync of the legacy stream also waits for blocking streams"},
    {"legacy_wait", "STREAM-2",
     "a wait in the legacy stream also waits for blocking streams, unless its event was never recorded"},
    {"hidden_wait", "IMPL-1", "the call waits for all work in its context"},
});

constexpr const RuleRow& row_of(Rule rule) { return rule_table.at(static_cast<std::size_t>(rule)); }
constexpr bool is_promised(Rule rule) { return rule < Rule::legacy_sync; }
constexpr bool involves_legacy_stream(Rule rule) {
  return (rule >= Rule::blocking_after_legacy && rule <= Rule::legacy_after_per_thread) ||
         rule == Rule::legacy_wait;
}

constexpr auto names_of(Rule /*tag*/) {
  std::array<std::string_view, rule_table.size()> names;
  std::ranges::transform(rule_table, names.begin(), &RuleRow::name);
  return names;
}

/// A call that has succeeded.
struct Call {
  Operation operation = Operation::other;
  StreamId stream;  ///< Its context counts even where the call has no stream.
  /// Names the event, the executable graph, or the one value or signal that is awaited. Zero is none.
  std::uint64_t handle = 0;
  /// The nodes of a graph, where they are known. Each has a bit set for each earlier node that is its parent.
  std::span<const std::uint32_t> graph;
  bool first_launch = false;
  /// How many of the calls just ahead of it in the list returned only after it had begun. A sync or a query
  /// says nothing of those.
  std::size_t overlapped = 0;
};

/// A piece of work, or the return of a call that waits. Nodes are numbered in the order of their calls.
using Node = std::uint32_t;
inline constexpr Node no_node = std::numeric_limits<Node>::max();

struct Edge {
  Node earlier;
  Rule rule;
};

/// The nodes of one call. A known graph has a node for its start, one for each of its own, and one for its
/// end.
struct Nodes {
  Node work = no_node;
  Node returned = no_node;
};

/// Takes calls in the order in which they returned. Only direct edges are kept; the order is their closure.
class Order {
 public:
  Nodes add(const Call& call);

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] std::span<const Edge> ahead_of(Node node) const;
  /// The place in the list of the call that made the node.
  [[nodiscard]] std::size_t call_of(Node node) const { return nodes_[node].call; }

  /// What the call's work, and its return, would come after if it were the next.
  [[nodiscard]] std::vector<Edge> ahead_of(const Call& call) const;

 private:
  struct Entry {
    std::size_t call;
    std::size_t edges_end;
  };
  using Latest = std::map<StreamId, Node>;
  /// What a sync of a stream is promised to wait for.
  struct Awaited {
    Node last = no_node;
    std::vector<Node> later_waits;  ///< Only their events count, and not what else they follow.
  };
  struct Context {
    Latest last;
    std::map<StreamId, Awaited> awaited;
    Latest since_legacy;  ///< Of the streams that have an order with the legacy one.
    Latest since_device_sync;
    Node wait_of_all = no_node;
  };

  void edges_of_work(const Call& call, const Context& context, std::vector<Edge>& edges) const;
  void edges_of_return(const Call& call, const Context& context, std::vector<Edge>& edges) const;
  void edges_of_stream_sync(const Call& call, const Context& context, std::vector<Edge>& edges) const;
  void note_awaited(const Call& call, Awaited& awaited, Node start, Node end) const;
  [[nodiscard]] Node known_to(const Call& call, Node node) const;
  Node close_node();
  Node add_graph(Node start, std::span<const std::uint32_t> parents);
  void note_work(const Call& call, Context& context, Node start, Node end);

  std::size_t calls_ = 0;
  std::vector<Entry> nodes_;
  std::vector<Edge> edges_;
  std::map<std::uint32_t, Context> contexts_;
  /// The latest record of each event, write of each value and launch of each graph.
  std::map<std::pair<Operation, std::uint64_t>, Node> latest_;
  Node last_return_ = no_node;
};

}  // namespace headway::ordering
