// Once a kernel has failed, a host function behind it must not be called (clause HOSTFN-4), and a callback
// must get the error (HOSTFN-5). This puts both behind a kernel that fails an assert. It exits with 1 if
// either promise is broken.
//
//   nvcc -std=c++17 host_function_runs_after_assert.cu && ./a.out

#include <atomic>
#include <cassert>
#include <chrono>
#include <cstdio>
#include <thread>

__global__ void fail_slowly() {
  for (const long long start = clock64(); clock64() - start < 50'000'000;) {  // some 30 ms
  }
  assert(!"a deliberate failure");
}

static std::atomic<bool> function_ran = false;
static std::atomic<int> callback_got = -1;

int main() {
  cudaStream_t stream = nullptr;
  if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess) return 2;
  fail_slowly<<<1, 1, 0, stream>>>();
  if (cudaGetLastError() != cudaSuccess) return 2;
  const auto function = [](void*) { function_ran = true; };
  const auto callback = [](cudaStream_t, cudaError_t status, void*) { callback_got = status; };
  if (cudaLaunchHostFunc(stream, function, nullptr) != cudaSuccess) return 2;
  if (cudaStreamAddCallback(stream, callback, nullptr, 0) != cudaSuccess) return 2;

  cudaError_t status = cudaErrorNotReady;
  while (status == cudaErrorNotReady) status = cudaStreamQuery(stream);
  cudaStreamSynchronize(stream);
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  std::printf("the stream gave %d, the callback got %d, and the host function %s\n", status,
              callback_got.load(), function_ran ? "RAN" : "did not run");
  if (status != cudaErrorAssert) return 2;
  return function_ran || callback_got != cudaErrorAssert ? 1 : 0;
}
