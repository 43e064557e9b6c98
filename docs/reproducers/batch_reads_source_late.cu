// cudaMemcpyBatchAsync with cudaMemcpySrcAccessOrderDuringApiCall must have read its sources when it returns
// (clause BATCH-3). This overwrites a pageable source after the call, and counts the words that the device
// got of the new value. It exits with 1 if there are any, and needs CUDA 13.
//
//   nvcc -std=c++17 batch_reads_source_late.cu && ./a.out

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                    \
  if (const cudaError_t status = (call); status != cudaSuccess) {      \
    std::fprintf(stderr, "%s: %s\n", #call, cudaGetErrorName(status)); \
    std::exit(2);                                                      \
  }

constexpr unsigned before_call = 1;
constexpr unsigned after_call = 2;

__global__ void keep_busy(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

static size_t words_read_late(cudaStream_t stream, size_t words, bool behind_kernel) {
  std::vector<unsigned> pageable(words, before_call);
  void* target = nullptr;
  const void* source = pageable.data();
  const size_t bytes = words * sizeof(unsigned);
  CHECK(cudaMalloc(&target, bytes));
  if (behind_kernel) keep_busy<<<1, 1, 0, stream>>>(50'000'000);  // some 30 ms
  CHECK(cudaGetLastError());

  cudaMemcpyAttributes attributes{};
  attributes.srcAccessOrder = cudaMemcpySrcAccessOrderDuringApiCall;
  size_t first_copy = 0;
  const auto start = std::chrono::steady_clock::now();
  CHECK(cudaMemcpyBatchAsync(&target, &source, &bytes, 1, &attributes, &first_copy, 1, stream));
  const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
  for (size_t word = words; word > 0; --word) pageable[word - 1] = after_call;

  CHECK(cudaStreamSynchronize(stream));
  std::vector<unsigned> landed(words);
  CHECK(cudaMemcpy(landed.data(), target, bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(target));
  size_t late = 0;
  for (const unsigned word : landed) late += word == after_call;
  std::printf("%6zu KiB, %s: the call took %6.2f ms, and %zu of %zu words were read after it\n", bytes / 1024,
              behind_kernel ? "behind a kernel" : "an idle stream ", took.count(), late, words);
  return late;
}

int main() {
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  size_t late = 0;
  for (const bool behind_kernel : {true, false}) {
    for (size_t words = 1 << 12; words <= 1 << 22; words *= 2)
      late += words_read_late(stream, words, behind_kernel);
  }
  return late == 0 ? 0 : 1;
}
