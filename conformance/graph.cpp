// The order of a graph's nodes and launches.

#include "harness/worker/scenario/graph.hpp"

#include "harness/worker/scenario/scenario.hpp"

namespace headway {
namespace {

GUARANTEE(graph, edge_orders_nodes,
          "A node waits for its predecessor, here one captured from another stream.",
          {.clauses = {"GRAPH-1", "GRAPH-4"}}) {
  const Stream origin;
  const Stream branch;
  const Flag ran;
  std::optional<Graph> graph;
  const Gate gate(origin, {[&](const Flag& key, const Flag& state) {
                    graph.emplace(origin, [&] {
                      origin.launch(kernels::wait_for_flag, deadline(), key, state);
                      order(origin, branch);
                      branch.launch(kernels::store, ran, 1U);
                      order(branch, origin);
                    });
                    graph->launch(origin);
                  }});
  EXPECT_TRUE(gate.orders(Marker(origin, ran)));
}

GUARANTEE(graph, launch_follows_stream,
          "A graph waits for earlier work in the stream that it is launched into.",
          {.clauses = {"GRAPH-2"}}) {
  const Stream stream;
  const Flag ran;
  const Graph graph(stream, [&] { stream.launch(kernels::store, ran, 1U); });
  const Gate gate(stream);
  graph.launch(stream);
  EXPECT_TRUE(gate.orders(Marker(stream, ran)));
}

GUARANTEE(graph, launch_follows_earlier_launch,
          "A graph waits for its own earlier launch, even in another stream.", {.clauses = {"GRAPH-2"}}) {
  const Stream first;
  const Stream second;
  const Flag started_again;
  std::optional<Graph> graph;
  const Gate gate(first, {[&](const Flag& key, const Flag& state) {
                    graph.emplace(first, [&] {
                      first.launch(kernels::copy, state, started_again);  // zero only in the first launch
                      first.launch(kernels::wait_for_flag, deadline(), key, state);
                    });
                    graph->launch(first);
                  }});
  graph->launch(second);
  EXPECT_TRUE(gate.orders(Marker(second, started_again)));
}

GUARANTEE(graph, replays_keep_order,
          "In 2,000 replays of a fork and join with no sync between, every node finds its parents done.",
          {.clauses = {"GRAPH-1", "GRAPH-2"}, .reports = {"replays-reorder-kernels"}}) {
  constexpr unsigned replays = 2000;
  const OnDevice<unsigned> runs(4);
  const OnDevice<unsigned> errors;
  const auto [fork, left, right, join] =
      std::array{runs.data(), runs.data() + 1, runs.data() + 2, runs.data() + 3};
  const std::array<kernels::Node, 4> nodes{
      {{fork, {join, join}, 0}, {left, {fork, fork}, 1}, {right, {fork, fork}, 1}, {join, {left, right}, 1}}};
  const Stream origin;
  const Stream branch;
  const Graph graph(origin, [&] {
    origin.launch(kernels::check_parents, nodes[0], errors.data());
    order(origin, branch);
    origin.launch(kernels::check_parents, nodes[1], errors.data());
    branch.launch(kernels::check_parents, nodes[2], errors.data());
    order(branch, origin);
    origin.launch(kernels::check_parents, nodes[3], errors.data());
  });
  for (unsigned replay = 0; replay < replays; ++replay) graph.launch(origin);
  must_finish("the replays", origin);

  EXPECT_EQ(errors.read().front(), 0U);
  EXPECT_EQ(runs.read(), std::vector(4, replays));
}

}  // namespace
}  // namespace headway
