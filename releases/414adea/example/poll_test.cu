// Waits for a kernel by watching memory alone, which a driver that batches launches never satisfies.

__global__ void set_flag(volatile int* flag) { *flag = 1; }

int main() {
  constexpr int skipped = 77;
  int* flag = nullptr;
  if (cudaHostAlloc(&flag, sizeof *flag, cudaHostAllocMapped) != cudaSuccess) return skipped;
  *flag = 0;
  set_flag<<<1, 1>>>(flag);
  if (cudaGetLastError() != cudaSuccess) return 1;
  while (*static_cast<volatile int*>(flag) == 0) {
  }
}
