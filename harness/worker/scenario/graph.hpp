#pragma once

#include <functional>

#include "harness/worker/scenario/stream.hpp"

namespace headway {

/// An executable graph of the work that `enqueue` puts into the stream.
class Graph {
 public:
  Graph(const Stream& stream, const std::function<void()>& enqueue);
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  void launch(const Stream& stream) const;

 private:
  cudaGraphExec_t executable_ = nullptr;
};

/// Makes later work in `to` wait for the work now in `from`. In a capture, that is an edge.
void order(const Stream& from, const Stream& to);

}  // namespace headway
