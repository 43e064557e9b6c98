#pragma once

#include <array>
#include <functional>
#include <optional>
#include <type_traits>

#include "harness/worker/scenario/gate.hpp"
#include "harness/worker/scenario/graph.hpp"

// Graphs that are built node by node, for the nodes that a plain capture does not make.
namespace headway {

/// A graph in which each node depends on the one added before it.
class Chain {
 public:
  Chain();
  /// Starts a new root in a graph that is not its own, such as a conditional node's body.
  explicit Chain(cudaGraph_t borrowed) : handle_(borrowed) {}
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;
  ~Chain();

  operator cudaGraph_t() const { return handle_; }

  /// A kernel of one thread.
  template <class... Parameters>
  void add(const kernels::Kernel<Parameters...>& kernel, std::type_identity_t<Parameters>... arguments) {
    std::array<void*, sizeof...(Parameters)> addresses{static_cast<void*>(&arguments)...};
    add_untyped(kernel.entry, addresses.data());
  }

  void add_child(const Chain& child);

  /// Adds an empty node that also depends on the last of `branch`, which is another chain in the same graph.
  void join(const Chain& branch);

  /// Any other node, which `make` adds with the given parents.
  void add_node(const std::function<void(cudaGraphNode_t* node, const cudaGraphNode_t* parents,
                                         std::size_t count)>& make);

 private:
  void add_untyped(const void* entry, void** arguments);

  cudaGraph_t handle_ = nullptr;
  cudaGraphNode_t last_ = nullptr;
  bool owned_ = false;
};

/// Adds nodes to a chain.
using AddNodes = std::function<void(Chain&)>;

/// The node that a `Marker` with this flag stands for.
AddNodes marker_node(const Flag& flag);

/// A launch of a graph that a gate holds, wherever `build` has put that gate's node.
class GatedGraph {
 public:
  /// Returns once the gate is waiting. It calls `build` twice.
  GatedGraph(const Stream& stream, const std::function<void(Chain& graph, const AddNodes& add_gate)>& build);

  [[nodiscard]] const Gate& gate() const { return *gate_; }
  [[nodiscard]] testing::AssertionResult orders(const Marker& marker) const { return gate_->orders(marker); }

 private:
  Chain chain_;
  std::optional<Graph> graph_;
  std::optional<Gate> gate_;
};

}  // namespace headway
