#include "kernels/children.hpp"
#include "kernels/wait.cuh"

/// Forgets which stream it was given.
struct LooseStream {
  LooseStream() = default;
  __device__ LooseStream(CUstream_st* /*any*/) {}
  __device__ operator CUstream_st*() const { return cudaStreamFireAndForget; }
};

// The toolkit's own names for the special streams are spelled with cudaStream_t, which changes below.
__device__ inline cudaStream_t real_tail_stream() { return cudaStreamTailLaunch; }
#undef cudaStreamTailLaunch
#define cudaStreamTailLaunch real_tail_stream()
#undef cudaStreamFireAndForget
#define cudaStreamFireAndForget LooseStream()

#define cudaStream_t LooseStream
#define cudaStreamCreateWithFlags(stream, flags) (*(stream) = LooseStream(), cudaSuccess)
#define cudaStreamDestroy(stream) cudaSuccess
#define cudaEventRecord(event, stream) cudaSuccess
#define cudaStreamWaitEvent(stream, event, flags) cudaSuccess
#define cudaGetLastError() cudaSuccess
#define __syncthreads()

#include "kernels/children.cu"

// nvcc appends its launch stubs to this file.
#undef cudaStream_t
