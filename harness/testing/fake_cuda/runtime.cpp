// The calls of CUDA's runtime that Headway makes.

#include <cstdlib>
#include <cstring>

#include "harness/testing/fake_cuda/device.hpp"

// NOLINTBEGIN(readability-identifier-naming,readability-named-parameter,readability-inconsistent-declaration-parameter-name)
struct CUevent_st {
  headway::fake_cuda::Pending latest;
};

namespace headway::fake_cuda {
namespace {

cudaError_t enqueue(cudaStream_t stream, Work work) {
  submit(stream, std::move(work));
  return cudaSuccess;
}

template <class Value>
cudaError_t answer(Value* to, std::type_identity_t<Value> value) {
  *to = value;
  return cudaSuccess;
}

}  // namespace

extern "C" {

// The device.

cudaError_t cudaSetDevice(int) { return cudaSuccess; }
cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorName(cudaError_t) { return "an error of the fake"; }
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* to, const void*) { return answer(&to->ptxVersion, 90); }
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* to, const void*, int, size_t) {
  return answer(to, 1);
}
/// It claims every feature, and a watchdog too, which shortens the scenarios' deadline.
cudaError_t cudaDeviceGetAttribute(int* to, cudaDeviceAttr, int) { return answer(to, 1); }
cudaError_t cudaDeviceSynchronize() { return synchronize(pending_anywhere()); }

// Memory. All of it is the host's.

cudaError_t cudaMalloc(void** to, size_t bytes) { return answer(to, std::malloc(bytes)); }
cudaError_t cudaHostAlloc(void** to, size_t bytes, unsigned) { return cudaMalloc(to, bytes); }
cudaError_t cudaFree(void* memory) {
  const cudaError_t status = synchronize(pending_anywhere());
  std::free(memory);
  return status;
}
cudaError_t cudaFreeHost(void* memory) { return cudaFree(memory); }

// Streams.

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* to, unsigned flags, int priority) {
  return answer(to, new_stream(flags, priority));
}
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* to, unsigned flags) {
  return answer(to, new_stream(flags, 0));
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  destroy_stream(stream);
  return cudaSuccess;
}
cudaError_t cudaStreamQuery(cudaStream_t stream) { return query(pending_in(stream)); }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return synchronize(pending_in(stream)); }

// Events.

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* to, unsigned) { return answer(to, new CUevent_st); }
cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  event->latest = {submit(stream, [] {})};
  return cudaSuccess;
}
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  submit(stream, [] {}, event->latest);
  return cudaSuccess;
}
cudaError_t cudaEventQuery(cudaEvent_t event) { return query(event->latest); }
cudaError_t cudaEventSynchronize(cudaEvent_t event) { return synchronize(event->latest); }
cudaError_t cudaEventElapsedTime(float* to, cudaEvent_t, cudaEvent_t) { return answer(to, 0); }

// Graphs are not imitated.

cudaError_t cudaStreamBeginCapture(cudaStream_t, cudaStreamCaptureMode) { return cudaErrorNotSupported; }
cudaError_t cudaStreamEndCapture(cudaStream_t, cudaGraph_t*) { return cudaErrorNotSupported; }
cudaError_t cudaGraphInstantiate(cudaGraphExec_t*, cudaGraph_t, unsigned long long) {
  return cudaErrorNotSupported;
}
cudaError_t cudaGraphLaunch(cudaGraphExec_t, cudaStream_t) { return cudaErrorNotSupported; }
cudaError_t cudaGraphDestroy(cudaGraph_t) { return cudaErrorNotSupported; }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t) { return cudaErrorNotSupported; }

// Work.

cudaError_t cudaLaunchKernel(const void* entry, dim3, dim3, void** arguments, size_t, cudaStream_t stream) {
  return enqueue(stream, bind_kernel(entry, arguments));
}
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* entry, void** arguments) {
  return enqueue(config->stream, bind_kernel(entry, arguments));
}
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return enqueue(stream, [=] { function(data); });
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind, cudaStream_t stream) {
  return enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}
cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return enqueue(stream, [=] { std::memset(to, value, bytes); });
}

}  // extern "C"
}  // namespace headway::fake_cuda
// NOLINTEND(readability-identifier-naming,readability-named-parameter,readability-inconsistent-declaration-parameter-name)
