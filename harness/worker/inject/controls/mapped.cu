#include "kernels/wait.cuh"
#include "kernels/wide.cuh"

__device__ inline void store_in_halves(std::uint64_t* word, std::uint64_t value) {
  auto* halves = reinterpret_cast<headway::kernels::Word*>(word);
  headway::kernels::publish(halves, static_cast<unsigned>(value));
  headway::kernels::publish(halves + 1, static_cast<unsigned>(value >> 32U));
}

#define store_wide store_in_halves

#include "kernels/mapped.cu"
