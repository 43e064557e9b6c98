#pragma once

#include <cstdint>

// What a relaxed cuda::atomic_ref of eight bytes at system scope compiles to.
namespace headway::kernels {

__device__ inline void store_wide(std::uint64_t* word, std::uint64_t value) {
  asm volatile("st.relaxed.sys.u64 [%0], %1;" ::"l"(word), "l"(value) : "memory");
}

__device__ inline std::uint64_t load_wide(const std::uint64_t* word) {
  std::uint64_t value;
  asm volatile("ld.relaxed.sys.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
  return value;
}

}  // namespace headway::kernels
