#include "harness/model/ordering.hpp"

#include <gmock/gmock.h>

#include <set>

#include "harness/base/support/dice.hpp"

namespace headway::ordering {
namespace {

using enum Operation;
using Calls = std::vector<Call>;

constexpr StreamId legacy_stream{0, StreamKind::legacy};
constexpr StreamId blocking_stream{0, StreamKind::blocking, 1};
constexpr StreamId free_stream{0, StreamKind::non_blocking, 2};

bool is_task(const Call& call) { return call.operation != record_event && call.operation != wait_event; }

/// Runs a list of calls as eagerly as CUDA's documents allow, with one piece of work that never ends. It
/// shares nothing with the model, and holds each call against every earlier one.
class Interpreter {
 public:
  Interpreter(const Calls& calls, std::size_t stuck) : calls_(calls), ended_(calls.size()) {
    for (std::size_t at = 0; at < calls.size(); ++at) {
      ended_[at] = at != stuck && each_earlier(at, &Interpreter::holds_work);
      if (!each_earlier(at, &Interpreter::holds_host) ||
          (calls[at].operation == blocking_copy && !ended_[at]))
        break;
      returned_ = at + 1;
    }
  }

  [[nodiscard]] bool ended(std::size_t at) const { return ended_[at]; }
  [[nodiscard]] bool returned(std::size_t at) const { return at < returned_; }

 private:
  [[nodiscard]] bool each_earlier(std::size_t at,
                                  bool (Interpreter::*holds)(std::size_t, std::size_t) const) const {
    for (std::size_t earlier = 0; earlier < at; ++earlier) {
      if (submits(calls_[earlier].operation) && !ended_[earlier] && (this->*holds)(earlier, at)) return false;
    }
    return true;
  }

  template <class Predicate>
  [[nodiscard]] bool any_between(std::size_t from, std::size_t to, const Predicate& is) const {
    return std::ranges::any_of(std::span(calls_).subspan(from + 1, to - from - 1), is);
  }

  [[nodiscard]] bool is_latest(std::size_t earlier, std::size_t later, Operation operation) const {
    const auto matches = [&](const Call& call) {
      return call.operation == operation && call.handle == calls_[later].handle;
    };
    return matches(calls_[earlier]) && !any_between(earlier, later, matches);
  }

  [[nodiscard]] bool holds_work(std::size_t earlier, std::size_t later) const {
    const StreamId one = calls_[earlier].stream;
    const StreamId other = calls_[later].stream;
    const bool destroyed = any_between(earlier, later, [&](const Call& call) {
      return call.operation == stream_destroy && call.stream == one;
    });
    const bool both_block = one.kind != StreamKind::non_blocking && other.kind != StreamKind::non_blocking;
    const Operation operation = calls_[later].operation;
    const bool one_is_legacy =
        one.kind == StreamKind::legacy || (other.kind == StreamKind::legacy && operation != wait_event);
    return one == other || (one.context == other.context && both_block && one_is_legacy && !destroyed) ||
           (operation == wait_event && is_latest(earlier, later, record_event)) ||
           (operation == value_wait && is_latest(earlier, later, value_write)) ||
           (operation == semaphore_wait && is_latest(earlier, later, semaphore_signal)) ||
           (operation == graph_launch && is_latest(earlier, later, graph_launch));
  }

  /// Whether it is the record that some wait in the later call's stream has taken.
  [[nodiscard]] bool is_waited_for(std::size_t earlier, std::size_t later) const {
    return any_between(earlier, later, [&](const Call& call) {
      return call.operation == wait_event && call.stream == calls_[later].stream &&
             is_latest(earlier, &call - calls_.data(), record_event);
    });
  }

  [[nodiscard]] bool holds_host(std::size_t earlier, std::size_t later) const {
    switch (calls_[later].operation) {
      case stream_sync:
      case stream_query:
        return (calls_[earlier].stream == calls_[later].stream && is_task(calls_[earlier])) ||
               is_waited_for(earlier, later);
      case event_sync:
      case event_query: return is_latest(earlier, later, record_event);
      case device_sync: return calls_[earlier].stream.context == calls_[later].stream.context;
      default: return false;
    }
  }

  const Calls& calls_;
  std::vector<bool> ended_;
  std::size_t returned_ = 0;
};

Calls random_calls(Dice& dice) {
  constexpr std::array work{launch,        launch,       copy,         fill,           host_function,
                            graph_launch,  record_event, record_event, wait_event,     wait_event,
                            value_write,   value_wait,   free,         stream_destroy, semaphore_signal,
                            semaphore_wait};
  constexpr std::array waits{stream_sync, stream_query, event_sync, event_query, device_sync, blocking_copy};
  std::vector<StreamId> streams{legacy_stream,
                                blocking_stream,
                                free_stream,
                                {0, StreamKind::blocking, 3},
                                {0, StreamKind::per_thread, 4},
                                {1, StreamKind::legacy},
                                {1, StreamKind::blocking, 5}};
  Calls calls;
  while (calls.size() < 40) {
    StreamId& stream = streams[dice.below(streams.size())];
    const Operation operation = dice.one_in(12) ? dice.pick(waits) : dice.pick(work);
    if (operation == stream_destroy && stream.kind < StreamKind::blocking) continue;
    calls.push_back({operation, stream, 1 + dice.below(3)});
    if (operation == stream_destroy) stream.number += 10;
  }
  return calls;
}

/// The node, and all that is promised to come after it.
std::set<Node> held_by(const Order& order, Node stuck) {
  std::set<Node> held{stuck};
  for (Node node = stuck + 1; node < order.size(); ++node) {
    for (const auto& [earlier, rule] : order.ahead_of(node)) {
      if (is_promised(rule) && held.contains(earlier)) held.insert(node);
    }
  }
  return held;
}

TEST(Ordering, HoldsBackJustWhatANaiveInterpreterDoes) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    Dice dice(seed);
    const Calls calls = random_calls(dice);
    Order order;
    std::vector<Nodes> nodes;
    for (const Call& call : calls) nodes.push_back(order.add(call));

    for (std::size_t stuck = 0; stuck < calls.size(); ++stuck) {
      if (nodes[stuck].work == no_node || !is_task(calls[stuck])) continue;
      const Interpreter naive(calls, stuck);
      const std::set<Node> held = held_by(order, nodes[stuck].work);
      for (std::size_t at = 0; at < calls.size(); ++at) {
        const auto [work, returned] = nodes[at];
        const bool agree = (work == no_node || held.contains(work) != naive.ended(at)) &&
                           (returned == no_node || held.contains(returned) != naive.returned(at));
        ASSERT_TRUE(agree) << "seed " << seed << ", call " << at << ", with call " << stuck << " stuck";
      }
    }
  }
}

/// "node clause" for each edge into the last node.
std::string last_edges(const Calls& calls) {
  Order order;
  for (const Call& call : calls) order.add(call);
  std::string text;
  for (const auto& [earlier, rule] : order.ahead_of(static_cast<Node>(order.size() - 1))) {
    text += std::to_string(earlier) + " " + std::string(row_of(rule).clause) +
            (is_promised(rule) ? ";" : " observed;");
  }
  return text;
}

TEST(Ordering, NamesTheClauseOfEachEdge) {
  EXPECT_EQ(last_edges({{launch, free_stream}, {copy, free_stream}}), "0 STREAM-1;");
  EXPECT_EQ(last_edges({{launch, blocking_stream}, {launch, free_stream}, {fill, legacy_stream}}),
            "0 STREAM-2;");
  EXPECT_EQ(last_edges({{launch, legacy_stream}, {launch, {0, StreamKind::per_thread, 7}}}), "0 STREAM-4;");
  EXPECT_EQ(last_edges({{record_event, free_stream, 1}, {wait_event, blocking_stream, 1}}), "0 EVENT-2;");
  EXPECT_EQ(last_edges({{value_write, free_stream, 1}, {value_wait, blocking_stream, 1}}), "0 MEMOP-1;");
  EXPECT_EQ(last_edges({{graph_launch, free_stream, 1}, {graph_launch, blocking_stream, 1}}), "0 GRAPH-2;");
  EXPECT_EQ(last_edges({{record_event, free_stream, 1}, {event_query, {}, 1}}), "0 EVENT-5;");
  EXPECT_EQ(last_edges({{graph_launch, free_stream}, {graph_launch, blocking_stream}}), "");
}

TEST(Ordering, MarksHiddenWaitsAsObserved) {
  EXPECT_EQ(last_edges({{launch, free_stream}, {free}}), "0 IMPL-1 observed;");
  EXPECT_EQ(last_edges({{launch, free_stream},
                        {.operation = launch, .stream = blocking_stream, .first_launch = true}}),
            "0 IMPL-1 observed;");
  EXPECT_EQ(last_edges({{launch, blocking_stream}, {stream_sync, legacy_stream}}), "0 STREAM-2 observed;");
}

TEST(Ordering, ARecordOrAWaitDoesNotPutASyncBehindTheLegacyStream) {
  const Calls calls{{launch, legacy_stream}, {record_event, blocking_stream, 1}};
  EXPECT_EQ(last_edges(calls), "0 STREAM-2;");
  EXPECT_EQ(last_edges({calls[0], calls[1], {stream_sync, blocking_stream}}), "");
  EXPECT_EQ(last_edges({calls[0], calls[1], {event_sync, {}, 1}}), "1 EVENT-1;");
  EXPECT_EQ(last_edges({calls[0],
                        {record_event, free_stream, 1},
                        {wait_event, blocking_stream, 1},
                        {stream_sync, blocking_stream}}),
            "1 STREAM-6;");
}

TEST(Ordering, AWaitInTheLegacyStreamIsNoSureBarrierBetweenBlockingStreams) {
  const Calls calls{{launch, blocking_stream}, {wait_event, legacy_stream, 1}};
  EXPECT_EQ(last_edges(calls), "0 STREAM-2 observed;");
  EXPECT_EQ(last_edges({calls[0], calls[1], {launch, legacy_stream}}), "1 STREAM-1;0 STREAM-2;");
  EXPECT_EQ(last_edges({calls[0], calls[1], {launch, blocking_stream}}), "0 STREAM-1;1 STREAM-2;");
}

TEST(Ordering, ASyncSaysNothingOfWorkSubmittedWhileItWaited) {
  const Call late{.operation = device_sync, .overlapped = 1};
  EXPECT_EQ(last_edges({{launch, free_stream}, {launch, free_stream}, late}), "0 STREAM-6;");
  EXPECT_EQ(last_edges({{launch, free_stream}, {launch, free_stream}, late, {device_sync}}),
            "1 STREAM-6;2 FP-5;");
}

TEST(Ordering, AnEventSyncSaysNothingOfARecordMadeWhileItWaited) {
  const Call record{record_event, free_stream, 1};
  Call sync{.operation = event_sync, .handle = 1};
  EXPECT_EQ(last_edges({record, record, sync}), "1 EVENT-1;");
  sync.overlapped = 1;
  EXPECT_EQ(last_edges({record, record, sync}), "");
}

TEST(Ordering, OpensAGraphIntoItsNodes) {
  constexpr std::array<std::uint32_t, 4> parents{0, 0, 0b011, 0b001};
  Order order;
  order.add({launch, free_stream});
  const Node start = order.add({graph_launch, free_stream, 1, parents}).work;
  const Node after = order.add({launch, free_stream}).work;
  EXPECT_EQ(held_by(order, 0).size(), order.size());
  EXPECT_THAT(held_by(order, start + 2), testing::ElementsAre(start + 2, start + 3, start + 5, after));
  EXPECT_THAT(held_by(order, start + 4), testing::ElementsAre(start + 4, start + 5, after));
}

}  // namespace
}  // namespace headway::ordering
