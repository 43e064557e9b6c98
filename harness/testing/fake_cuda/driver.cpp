// The calls of CUDA's driver API that Headway makes.

#include <cuda.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "harness/testing/fake_cuda/calls.hpp"

// NOLINTBEGIN(readability-identifier-naming,readability-named-parameter,readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)
namespace headway::fake_cuda {
namespace {

CUresult result(cudaError_t status) { return static_cast<CUresult>(status); }
void* address(CUdeviceptr pointer) { return reinterpret_cast<void*>(pointer); }
std::atomic_ref<unsigned> word_at(CUdeviceptr pointer) {
  return std::atomic_ref(*static_cast<unsigned*>(address(pointer)));
}

}  // namespace

extern "C" {

CUresult cuCtxSynchronize() { return result(cudaDeviceSynchronize()); }

CUresult cuStreamCreate(CUstream* to, unsigned flags) { return result(cudaStreamCreateWithFlags(to, flags)); }
CUresult cuStreamCreateWithPriority(CUstream* to, unsigned flags, int priority) {
  return result(cudaStreamCreateWithPriority(to, flags, priority));
}
CUresult cuStreamQuery(CUstream stream) { return result(cudaStreamQuery(stream)); }
CUresult cuStreamSynchronize(CUstream stream) { return result(cudaStreamSynchronize(stream)); }
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  return result(cudaStreamWaitEvent(stream, event, 0));
}

CUresult cuEventCreate(CUevent* to, unsigned flags) { return result(cudaEventCreateWithFlags(to, flags)); }
CUresult cuEventRecord(CUevent event, CUstream stream) { return result(cudaEventRecord(event, stream)); }
CUresult cuEventQuery(CUevent event) { return result(cudaEventQuery(event)); }
CUresult cuEventSynchronize(CUevent event) { return result(cudaEventSynchronize(event)); }

CUresult cuLaunchKernel(CUfunction function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned, CUstream stream, void** arguments, void**) {
  return result(enqueue(stream, bind_kernel(function, arguments)));
}
CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
  return result(cudaLaunchHostFunc(stream, function, data));
}
CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  return result(cudaGraphLaunch(executable, stream));
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return result(enqueue(stream, copying(address(to), from, bytes)));
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return result(enqueue(stream, copying(to, address(from), bytes)));
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return result(enqueue(stream, copying(address(to), address(from), bytes)));
}
CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t words, CUstream stream) {
  return result(enqueue(stream, [=] { std::fill_n(static_cast<unsigned*>(address(to)), words, value); }));
}

CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr to, cuuint32_t value, unsigned) {
  return result(enqueue(stream, [=] { word_at(to) = value; }));
}
CUresult cuStreamBatchMemOp(CUstream stream, unsigned, CUstreamBatchMemOpParams* only, unsigned) {
  return result(enqueue(stream, [write = only->writeValue] { word_at(write.address) = write.value; }));
}
/// Whatever the condition, it waits for the word not to be zero.
CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr word, cuuint32_t, unsigned) {
  return result(enqueue(stream, [=] {
    while (word_at(word) == 0) std::this_thread::yield();
  }));
}

}  // extern "C"
}  // namespace headway::fake_cuda
// NOLINTEND(readability-identifier-naming,readability-named-parameter,readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)
