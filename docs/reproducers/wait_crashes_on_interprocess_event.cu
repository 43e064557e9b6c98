// A stream may wait for an event of another context (clause CTX-1). This does so with an ordinary event, and
// then with one that was made with CU_EVENT_INTERPROCESS. It exits with 0 unless the driver fails or crashes,
// and needs CUDA 12.5.
//
//   nvcc -std=c++17 wait_crashes_on_interprocess_event.cu -lcuda && ./a.out

#include <cuda.h>

#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                          \
  if (const int status = (call); status != 0) {              \
    std::fprintf(stderr, "%s returned %d\n", #call, status); \
    std::exit(2);                                            \
  }

__global__ void keep_busy() {
  for (const long long start = clock64(); clock64() - start < 50'000'000;) {  // some 30 ms
  }
}

int main() {
  cudaStream_t recording = nullptr;
  CHECK(cudaStreamCreateWithFlags(&recording, cudaStreamNonBlocking));

  CUcontext second = nullptr;
  CUstream waiting = nullptr;
  CHECK(cuCtxCreate_v4(&second, nullptr, 0, 0));
  CHECK(cuStreamCreate(&waiting, CU_STREAM_NON_BLOCKING));
  CHECK(cuCtxPopCurrent(&second));

  for (const bool interprocess : {false, true}) {
    CUevent event = nullptr;
    CHECK(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING | (interprocess ? CU_EVENT_INTERPROCESS : 0)));
    keep_busy<<<1, 1, 0, recording>>>();
    CHECK(cudaGetLastError());
    CHECK(cuEventRecord(event, recording));

    std::fprintf(stderr, "waiting for %s event: ", interprocess ? "an interprocess" : "an ordinary");
    CHECK(cuCtxPushCurrent(second));
    CHECK(cuStreamWaitEvent(waiting, event, 0));
    CHECK(cuStreamSynchronize(waiting));
    CHECK(cuCtxPopCurrent(&second));
    std::fprintf(stderr, "done\n");
  }
}
