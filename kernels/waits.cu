#include "kernels/wait.cuh"
#include "kernels/waits.hpp"

namespace headway::kernels {

__global__ void wait_for_flag_kernel(Deadline deadline, const Word* flag, Word* state) {
  wait_in_view(deadline, state, [=] { return *flag != 0; });
}
HEADWAY_KERNEL(wait_for_flag);

// A compiler reads the flag of a bare `while (*flag == 0);` once. The deadline's clock would hide from it
// that the loop writes no flag, so __restrict__ tells it. Otherwise only the L1 cache keeps the flag stale,
// and any switch of context empties that.
__global__ void wait_for_plain_flag_kernel(Deadline deadline, const Word* __restrict__ flag, Word* state) {
  wait_in_view(deadline, state, [plain = const_cast<const unsigned*>(flag)] { return *plain != 0; });
}
HEADWAY_KERNEL(wait_for_plain_flag);

__global__ void work_for_kernel(Deadline deadline, Nanoseconds span, Word* done) {
  if (pause_for(deadline, span) && blockIdx.x == 0 && threadIdx.x == 0) publish(done, *done + 1);
}
HEADWAY_KERNEL(work_for);

}  // namespace headway::kernels
