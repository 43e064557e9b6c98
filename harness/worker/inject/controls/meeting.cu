#include <cooperative_groups.h>

#include "kernels/wait.cuh"

namespace loose_groups {

struct Group {
  unsigned blocks;

  __device__ unsigned num_blocks() const { return blocks; }
  __device__ void sync() const {}
};

__device__ inline Group this_grid() { return {gridDim.x}; }
#if __CUDA_ARCH__ >= 900
__device__ inline Group this_cluster() { return {cooperative_groups::this_cluster().num_blocks()}; }
#endif

}  // namespace loose_groups

#define cooperative_groups loose_groups

/// A starved wait would never end, so nothing is learned by sitting out the whole deadline.
__device__ inline headway::kernels::Deadline shortened(headway::kernels::Deadline deadline) {
  deadline.budget /= 8;
  return deadline;
}

// Between blocks only thread 0 waits, so this starves the waits within a block alone.
#define wait_until(deadline, met) wait_until(shortened(deadline), [=] { return threadIdx.x == 0 && (met)(); })

#include "kernels/meeting.cu"
