"""Empties CuPy's memory pool while a kernel waits for the host: cupy_specimen.py [cured]"""

import ctypes
import sys

import cupy

SOURCE = r"""
extern "C" __global__ void waiter(volatile int* flags) {
  unsigned long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  while (flags[0] == 0) {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    if (now - start > 4000000000ULL) {
      flags[1] = 1;
      return;
    }
  }
}
"""


def main(cured: bool) -> int:
    if cupy.cuda.Device().attributes["KernelExecTimeout"]:
        print("a hang is not safe under a display watchdog", file=sys.stderr)
        return 77
    pinned = cupy.cuda.alloc_pinned_memory(8)
    flags = (ctypes.c_int * 2).from_address(pinned.ptr)
    flags[0] = flags[1] = 0
    scratch = cupy.empty(1 << 22)
    del scratch

    stream = cupy.cuda.Stream(non_blocking=True)
    with stream:
        cupy.RawKernel(SOURCE, "waiter")((1,), (1,), (cupy.uint64(pinned.ptr),))
    if cured:
        flags[0] = 1
    cupy.get_default_memory_pool().free_all_blocks()
    flags[0] = 1
    stream.synchronize()
    return int(flags[1])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] == ["cured"]))
