#include "kernels/mapped.hpp"
#include "kernels/wait.cuh"
#include "kernels/wide.cuh"

namespace headway::kernels {

__global__ void flicker_kernel(Deadline deadline, const Word* flag, Word* state, Flicker* words) {
#if __CUDA_ARCH__ >= 700
  std::uint64_t own = 0;
  std::uint64_t last = 0;
  unsigned changes = 0;
  wait_in_view(deadline, state, [&] {
    store_wide(&words->from_device, own = ~own);
    const std::uint64_t seen = load_wide(&words->from_host);
    if (seen != 0 && ~seen != 0) words->torn = 1;
    if (seen != last) words->changes_seen = ++changes;
    last = seen;
    return *flag != 0;
  });
#endif
}
decltype(flicker) flicker = never_preloaded(flicker_kernel, "flicker");

__global__ void keep_adding_kernel(Deadline deadline, const Word* flag, Word* state, unsigned* counter,
                                   Word* additions) {
#if __CUDA_ARCH__ >= 700
  unsigned made = 0;
  wait_in_view(deadline, state, [&] {
    atomicAdd_system(counter, 1);
    *additions = ++made;
    return *flag != 0;
  });
#endif
}
decltype(keep_adding) keep_adding = never_preloaded(keep_adding_kernel, "keep_adding");

}  // namespace headway::kernels
