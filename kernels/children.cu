#undef NDEBUG
#include <cassert>

#include "kernels/children.hpp"
#include "kernels/wait.cuh"

namespace headway::kernels {

__device__ bool succeeded(cudaError_t status, Word* error) {
  if (status != cudaSuccess && *error == 0) publish(error, status);
  return status == cudaSuccess;
}

__global__ void slow_producer(Deadline deadline, Word* produced) {
  pause_for(deadline, 5'000'000);
  publish(produced, produced_value);
}

__global__ void consumer(const Word* produced, Word* consumed) { publish(consumed, *produced); }

/// One parent thread's view of its children.
struct Family {
  Deadline deadline;
  Word* produced;
  Word* consumed;
  Word* error;

  __device__ void launch_producer(cudaStream_t stream) const {
    slow_producer<<<1, 1, 0, stream>>>(deadline, produced);
    succeeded(cudaGetLastError(), error);
  }

  __device__ void launch_consumer(cudaStream_t stream) const {
    consumer<<<1, 1, 0, stream>>>(produced, consumed);
    succeeded(cudaGetLastError(), error);
  }

  __device__ void launch_in_created_streams(ChildOrder order) const {
    cudaStream_t first;
    cudaStream_t second;
    if (!succeeded(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking), error)) return;
    if (!succeeded(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking), error)) return;
    launch_producer(order == ChildOrder::null_then_created ? nullptr : first);
    if (order == ChildOrder::separate_streams_with_event) {
      cudaEvent_t event;
      if (!succeeded(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), error)) return;
      succeeded(cudaEventRecord(event, first), error);
      succeeded(cudaStreamWaitEvent(second, event, 0), error);
      succeeded(cudaEventDestroy(event), error);
    }
    launch_consumer(order == ChildOrder::one_created_stream ? first : second);
    succeeded(cudaStreamDestroy(first), error);
    succeeded(cudaStreamDestroy(second), error);
  }
};

__global__ void producers_parent(Family family) { family.launch_producer(nullptr); }

__global__ void produce_then_consume_kernel(Deadline deadline, ChildOrder order, Word* produced,
                                            Word* consumed, Word* error) {
  const Family family{deadline, produced + threadIdx.x, consumed + threadIdx.x, error};
  switch (order) {
    case ChildOrder::null_stream:
    case ChildOrder::consumer_as_tail:
      family.launch_producer(nullptr);
      family.launch_consumer(order == ChildOrder::null_stream ? nullptr : cudaStreamTailLaunch);
      break;
    case ChildOrder::fire_and_forget_then_tail:
      family.launch_producer(cudaStreamFireAndForget);
      family.launch_consumer(cudaStreamTailLaunch);
      break;
    case ChildOrder::tail_launched_first:
      family.launch_consumer(cudaStreamTailLaunch);
      family.launch_producer(nullptr);
      break;
    case ChildOrder::two_tails:
      producers_parent<<<1, 1, 0, cudaStreamTailLaunch>>>(family);
      succeeded(cudaGetLastError(), error);
      family.launch_consumer(cudaStreamTailLaunch);
      break;
    case ChildOrder::parent_consumes:
    case ChildOrder::parent_waits:
      family.launch_producer(nullptr);
      if (order == ChildOrder::parent_waits) wait_until(deadline, [&] { return *family.produced != 0; });
      *family.consumed = *family.produced;
      break;
    case ChildOrder::parent_block_produces:
      // Plain and unfenced: the launch is what must publish them.
      if (threadIdx.x == blockDim.x - 1 && pause_for(deadline, 1'000'000)) {
        for (unsigned thread = 0; thread < blockDim.x; ++thread)
          const_cast<unsigned*>(produced)[thread] = produced_value;
      }
      __syncthreads();
      family.launch_consumer(nullptr);
      break;
    default: family.launch_in_created_streams(order);
  }
}
HEADWAY_KERNEL(produce_then_consume);

__global__ void recurse_kernel(Deadline deadline, unsigned level, unsigned depth, Word* reached,
                               Word* error) {
  if (level >= depth) pause_for(deadline, 20'000'000);
  publish(reached, level);
  if (level >= depth) return;
  recurse_kernel<<<1, 1>>>(deadline, level + 1, depth, reached, error);
  succeeded(cudaGetLastError(), error);
}
HEADWAY_KERNEL(recurse);

__global__ void counted_child(Deadline deadline, LaunchTally* tally) {
  const Word* all_launched = &tally->all_launched;
  wait_until(deadline, [=] { return *all_launched != 0; });
  atomicAdd(&tally->ran, 1);
}

__global__ void launch_many_kernel(Deadline deadline, unsigned children, LaunchTally* tally, Word* error) {
  for (unsigned child = 0; child < children; ++child) {
    counted_child<<<1, 1>>>(deadline, tally);
    if (succeeded(cudaGetLastError(), error)) ++tally->accepted;
  }
  publish(&tally->all_launched, 1);
}
HEADWAY_KERNEL(launch_many);

__global__ void events_in_special_streams_kernel(unsigned* codes) {
  cudaEvent_t event;
  if (cudaEventCreateWithFlags(&event, cudaEventDisableTiming) != cudaSuccess) return;
  codes[0] = cudaEventRecord(event, cudaStreamTailLaunch);
  codes[1] = cudaEventRecord(event, cudaStreamFireAndForget);
  codes[2] = cudaStreamWaitEvent(cudaStreamTailLaunch, event, 0);
  codes[3] = cudaStreamWaitEvent(cudaStreamFireAndForget, event, 0);
  cudaEventDestroy(event);
}
HEADWAY_KERNEL(events_in_special_streams);

__global__ void idle_child() {}

__global__ void last_error_by_thread_kernel(unsigned* codes) {
  if (threadIdx.x == 0) idle_child<<<1, 2048>>>();  // more threads than a block can have
  __syncthreads();
  if (threadIdx.x == 1) codes[0] = cudaGetLastError();
  __syncthreads();
  if (threadIdx.x != 0) return;
  codes[1] = cudaGetLastError();
  codes[2] = cudaGetLastError();
}
HEADWAY_KERNEL(last_error_by_thread);

__global__ void asserting_child() { assert(!"a deliberate failure"); }

__global__ void launch_asserting_child_kernel() { asserting_child<<<1, 1>>>(); }
HEADWAY_KERNEL(launch_asserting_child);

}  // namespace headway::kernels
