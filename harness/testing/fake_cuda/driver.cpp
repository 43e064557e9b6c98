// The calls of CUDA's driver API that Headway makes.

#include <cuda.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>
#include <utility>

#include "harness/testing/fake_cuda/calls.hpp"
#include "harness/testing/fake_cuda/fake_cuda.hpp"

// NOLINTBEGIN(readability-identifier-naming,readability-named-parameter,readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)
namespace headway::fake_cuda {
namespace {

CUresult result(cudaError_t status) { return static_cast<CUresult>(status); }
void* address(CUdeviceptr pointer) { return reinterpret_cast<void*>(pointer); }
std::atomic_ref<unsigned> word_at(CUdeviceptr pointer) {
  return std::atomic_ref(*static_cast<unsigned*>(address(pointer)));
}

/// A context's handle is the place of its value here.
constexpr std::array contexts{Context::primary, Context::second, Context::green, Context::other_green};

template <class Handle>
Handle handle_of(Context context) {
  return reinterpret_cast<Handle>(const_cast<Context*>(&contexts.at(static_cast<std::size_t>(context))));
}
Context context_at(const void* handle) { return *static_cast<const Context*>(handle); }

[[maybe_unused]] CUresult record_all(Context context, CUevent event) {
  if (event->context != owner_of(context)) return CUDA_ERROR_INVALID_HANDLE;
  return result(answer(&event->latest, pending_in(context)));
}

[[maybe_unused]] CUresult make_all_wait(Context context, CUevent event) {
  hold_back(context, event->latest);
  return CUDA_SUCCESS;
}

std::atomic<std::uint64_t>& value_of(CUexternalSemaphore semaphore) {
  return *reinterpret_cast<std::atomic<std::uint64_t>*>(semaphore);
}

}  // namespace

std::atomic<std::uint64_t>& semaphore_at(int descriptor) {
  static std::array<std::atomic<std::uint64_t>, 256> values;
  return values.at(descriptor);
}

extern "C" {

CUresult cuCtxSynchronize() { return result(cudaDeviceSynchronize()); }

// Only one context is ever pushed at a time.
CUresult cuCtxPushCurrent(CUcontext context) {
  return result(answer(&current_context(), context_at(context)));
}
CUresult cuCtxPopCurrent(CUcontext* to) {
  return result(answer(to, handle_of<CUcontext>(std::exchange(current_context(), Context::primary))));
}
CUresult cuCtxDestroy(CUcontext) { return CUDA_SUCCESS; }

#if CUDA_VERSION >= 12050
CUresult cuCtxCreate_v4(CUcontext* to, CUctxCreateParams*, unsigned, CUdevice) {
  *to = handle_of<CUcontext>(Context::second);
  return cuCtxPushCurrent(*to);
}
CUresult cuCtxRecordEvent(CUcontext context, CUevent event) { return record_all(context_at(context), event); }
CUresult cuCtxWaitEvent(CUcontext context, CUevent event) {
  return make_all_wait(context_at(context), event);
}

// The resources are not imitated. Green contexts are made in pairs.
CUresult cuDeviceGetDevResource(CUdevice, CUdevResource*, CUdevResourceType) { return CUDA_SUCCESS; }
CUresult cuDevSmResourceSplitByCount(CUdevResource*, unsigned*, const CUdevResource*, CUdevResource*,
                                     unsigned, unsigned) {
  return CUDA_SUCCESS;
}
CUresult cuDevResourceGenerateDesc(CUdevResourceDesc*, CUdevResource*, unsigned) { return CUDA_SUCCESS; }
CUresult cuGreenCtxCreate(CUgreenCtx* to, CUdevResourceDesc, CUdevice, unsigned) {
  static std::atomic<unsigned> made = 0;
  return result(answer(to, handle_of<CUgreenCtx>(made++ % 2 == 0 ? Context::green : Context::other_green)));
}
CUresult cuGreenCtxDestroy(CUgreenCtx) { return CUDA_SUCCESS; }
CUresult cuGreenCtxStreamCreate(CUstream* to, CUgreenCtx green, unsigned flags, int) {
  return result(answer(to, new_stream(flags, context_at(green))));
}
CUresult cuStreamGetGreenCtx(CUstream stream, CUgreenCtx* to) {
  return result(answer(to, handle_of<CUgreenCtx>(context_of(stream))));
}
CUresult cuGreenCtxRecordEvent(CUgreenCtx green, CUevent event) {
  return record_all(context_at(green), event);
}
CUresult cuGreenCtxWaitEvent(CUgreenCtx green, CUevent event) {
  return make_all_wait(context_at(green), event);
}
#endif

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

// All are timeline semaphores.
CUresult cuImportExternalSemaphore(CUexternalSemaphore* to, const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC* what) {
  return result(answer(to, reinterpret_cast<CUexternalSemaphore>(&semaphore_at(what->handle.fd))));
}
CUresult cuDestroyExternalSemaphore(CUexternalSemaphore) { return CUDA_SUCCESS; }
CUresult cuSignalExternalSemaphoresAsync(const CUexternalSemaphore* only,
                                         const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS* signal, unsigned,
                                         CUstream stream) {
  return result(
      enqueue(stream, [&own = value_of(*only), value = signal->params.fence.value] { own = value; }));
}
CUresult cuWaitExternalSemaphoresAsync(const CUexternalSemaphore* only,
                                       const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS* wait, unsigned,
                                       CUstream stream) {
  return result(enqueue(stream, [&own = value_of(*only), least = wait->params.fence.value] {
    while (own < least) std::this_thread::yield();
  }));
}

}  // extern "C"
}  // namespace headway::fake_cuda
// NOLINTEND(readability-identifier-naming,readability-named-parameter,readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)
