#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <exception>
#include <optional>

#include "harness/model/explore/forms.hpp"
#include "kernels/board.hpp"

struct CUgreenCtx_st;  // older toolkits lack it

namespace headway::explore {

/// A call of a generated program has returned an error.
struct CallFailed : std::exception {
  explicit CallFailed(cudaError_t error) : status(error) {}

  cudaError_t status;
  std::optional<Form> form;  ///< Empty for a call that only clears the board.
  unsigned step = 0;         ///< Zero outside the program's own steps.
};

/// Unlike CUDA_CHECK these tell the supervisor nothing, which would cost as much as the call. The driver API
/// numbers its errors as the runtime does.
template <class Status>
void require(Status status) {
  if (static_cast<cudaError_t>(status) != cudaSuccess) throw CallFailed(static_cast<cudaError_t>(status));
}

template <class Query>
void poll(const Query& query) {
  auto status = cudaErrorNotReady;
  while (status == cudaErrorNotReady) status = static_cast<cudaError_t>(query());
  require(status);
}

/// What the code in forms.def may name. reproducer.cpp has a spelling for each.
struct Operands {
  cudaStream_t& stream;
  cudaEvent_t& event;
  cudaGraph_t& graph;
  cudaGraphExec_t& executable;
  cudaGraphNode_t& node;
  const cudaGraphNode_t* parents = nullptr;
  std::size_t parent_count = 0;

  kernels::Job job{};
  unsigned threads = 1;
  CUfunction function = nullptr;
  cudaMemPool_t pool = nullptr;
  CUgreenCtx_st* const* green_contexts = nullptr;
  CUcontext second_context = nullptr;
  CUexternalSemaphore semaphore = nullptr;
  std::uint64_t signal_value = 0;  ///< What this program raises its semaphores to.
  unsigned count = 0;
  void* data = nullptr;  ///< For `on_host` and `call_back`.

  char* to = nullptr;
  char* from = nullptr;
  std::size_t bytes = 0;

  /// Throws CallFailed.
  void run(Form form);
};

}  // namespace headway::explore
