#include "harness/shim/tracer/linux/calls.hpp"

#include <cupti.h>

#include "harness/shim/tracer/linux/table.hpp"

namespace headway::tracer {
namespace {

template <class Shape>
Launch launch_of(CUfunction function, const Shape& shape) {
  return {function, std::uint64_t{shape.gridDimX} * shape.gridDimY * shape.gridDimZ,
          shape.blockDimX * shape.blockDimY * shape.blockDimZ, shape.sharedMemBytes};
}

CUdeviceptr maybe_on_host(CUmemorytype type, const void* host, CUdeviceptr unified) {
  if (type == CU_MEMORYTYPE_HOST) return bits_of(host);
  return type == CU_MEMORYTYPE_UNIFIED ? unified : 0;
}

// CUPTI's structs name a member the same in every call that has it.

template <class Parameters>
void read_copy(const Parameters& p, Arguments& into) {
  if constexpr (requires { p.srcHost; }) into.source = bits_of(p.srcHost);
  if constexpr (requires { p.dstHost; }) into.destination = bits_of(p.dstHost);
  if constexpr (requires { p.src; }) into.source = p.src;
  if constexpr (requires { p.dst; }) into.destination = p.dst;
  if constexpr (requires { p.pCopy; }) {
    if (p.pCopy == nullptr) return;
    into.source = maybe_on_host(p.pCopy->srcMemoryType, p.pCopy->srcHost, p.pCopy->srcDevice);
    into.destination = maybe_on_host(p.pCopy->dstMemoryType, p.pCopy->dstHost, p.pCopy->dstDevice);
  }
}

template <class Parameters>
void read_work(const Parameters& p, Arguments& into) {
  if constexpr (requires { p.hStream; }) into.stream = p.hStream;
  if constexpr (requires { p.stream; }) into.stream = p.stream;
  if constexpr (requires { p.hEvent; }) into.event = p.hEvent;
  if constexpr (requires { p.hEnd; }) into.event = p.hEnd;
  if constexpr (requires { p.gridDimX; }) into.launch = launch_of(p.f, p);
  if constexpr (requires { p.fn; }) into.host_function = const_cast<CUhostFn*>(&p.fn);
  if constexpr (requires { p.callback; }) into.callback = const_cast<CUstreamCallback*>(&p.callback);
  if constexpr (requires { p.config; }) {
    if (p.config == nullptr) return;
    into.stream = p.config->hStream;
    into.launch = launch_of(p.f, *p.config);
  }
}

/// `zero` is what stream 0, or no stream at all, means to this call.
template <class Parameters>
Arguments read_call(Operation operation, const void* parameters, CUstream zero) {
  Arguments arguments{.operation = operation};
  read_work(*static_cast<const Parameters*>(parameters), arguments);
  read_copy(*static_cast<const Parameters*>(parameters), arguments);
  if (zero != nullptr && arguments.stream.value_or(nullptr) == nullptr) arguments.stream = zero;
  return arguments;
}

template <class Parameters>
Arguments read_new_stream(const void* parameters, unsigned Parameters::* flags) {
  const auto& p = *static_cast<const Parameters*>(parameters);
  return {.operation = Operation::start, .new_stream = p.phStream, .new_stream_flags = p.*flags};
}

// cuda.h makes macros of the plain names, so these take the versioned ones.
#define HEADWAY_ID(name) CUPTI_DRIVER_TRACE_CBID_##name
#define HEADWAY_READ(name, operation, zero) \
  case CUPTI_DRIVER_TRACE_CBID_##name: return read_call<name##_params>(Operation::operation, parameters, zero)
// Each call that uses a stream has a twin for code compiled with per-thread default streams.
#define HEADWAY_TWINS(name, suffix, operation)     \
  HEADWAY_READ(name, operation, CU_STREAM_LEGACY); \
  HEADWAY_READ(name##suffix, operation, CU_STREAM_PER_THREAD)
#define HEADWAY_IN_STREAM(name, operation) HEADWAY_TWINS(name, _ptsz, operation)
#define HEADWAY_IN_STREAM_0(name, operation) HEADWAY_TWINS(name, _ptds, operation)

Arguments decode_driver_call(CUpti_CallbackId call, const void* parameters) {
  switch (call) {
    HEADWAY_IN_STREAM(cuLaunchKernel, launch);
    HEADWAY_IN_STREAM(cuLaunchKernelEx, launch);
    HEADWAY_IN_STREAM(cuLaunchCooperativeKernel, launch);
    HEADWAY_IN_STREAM(cuGraphLaunch, graph_launch);
    HEADWAY_IN_STREAM(cuLaunchHostFunc, host_function);
    HEADWAY_IN_STREAM(cuStreamAddCallback, host_function);

    HEADWAY_IN_STREAM(cuMemcpyAsync, copy);
    HEADWAY_IN_STREAM(cuMemcpyHtoDAsync_v2, copy);
    HEADWAY_IN_STREAM(cuMemcpyDtoHAsync_v2, copy);
    HEADWAY_IN_STREAM(cuMemcpyDtoDAsync_v2, copy);
    HEADWAY_IN_STREAM(cuMemcpyHtoAAsync_v2, copy);
    HEADWAY_IN_STREAM(cuMemcpyAtoHAsync_v2, copy);
    HEADWAY_IN_STREAM(cuMemcpy2DAsync_v2, copy);
    HEADWAY_IN_STREAM(cuMemcpy3DAsync_v2, copy);
    HEADWAY_IN_STREAM(cuMemcpyPeerAsync, copy);
    HEADWAY_IN_STREAM_0(cuMemcpy, blocking_copy);
    HEADWAY_IN_STREAM_0(cuMemcpyHtoD_v2, blocking_copy);
    HEADWAY_IN_STREAM_0(cuMemcpyDtoH_v2, blocking_copy);
    HEADWAY_IN_STREAM_0(cuMemcpyHtoA_v2, blocking_copy);
    HEADWAY_IN_STREAM_0(cuMemcpyAtoH_v2, blocking_copy);
    HEADWAY_IN_STREAM_0(cuMemcpy2D_v2, blocking_copy);
    HEADWAY_IN_STREAM_0(cuMemcpy2DUnaligned_v2, blocking_copy);
    HEADWAY_IN_STREAM_0(cuMemcpy3D_v2, blocking_copy);
    HEADWAY_IN_STREAM_0(cuMemcpyDtoD_v2, copy);
    HEADWAY_IN_STREAM_0(cuMemcpyPeer, copy);

    HEADWAY_IN_STREAM_0(cuMemsetD8_v2, fill);
    HEADWAY_IN_STREAM_0(cuMemsetD16_v2, fill);
    HEADWAY_IN_STREAM_0(cuMemsetD32_v2, fill);
    HEADWAY_IN_STREAM_0(cuMemsetD2D8_v2, fill);
    HEADWAY_IN_STREAM(cuMemsetD8Async, fill);
    HEADWAY_IN_STREAM(cuMemsetD16Async, fill);
    HEADWAY_IN_STREAM(cuMemsetD32Async, fill);
    HEADWAY_IN_STREAM(cuMemsetD2D8Async, fill);
    HEADWAY_IN_STREAM(cuMemAllocAsync, stream_allocation);
    HEADWAY_IN_STREAM(cuMemAllocFromPoolAsync, stream_allocation);
    HEADWAY_IN_STREAM(cuMemFreeAsync, stream_allocation);
    HEADWAY_IN_STREAM(cuStreamWriteValue32_v2, value_write);
    HEADWAY_IN_STREAM(cuStreamWriteValue64_v2, value_write);
    HEADWAY_IN_STREAM(cuStreamBatchMemOp_v2, enqueue);
    HEADWAY_IN_STREAM(cuSignalExternalSemaphoresAsync, enqueue);
    HEADWAY_IN_STREAM(cuWaitExternalSemaphoresAsync, enqueue);
    HEADWAY_IN_STREAM(cuStreamWaitValue32_v2, value_wait);
    HEADWAY_IN_STREAM(cuStreamWaitValue64_v2, value_wait);
    HEADWAY_IN_STREAM(cuEventRecord, record_event);
    HEADWAY_IN_STREAM(cuEventRecordWithFlags, record_event);
    HEADWAY_IN_STREAM(cuStreamWaitEvent, wait_event);

    HEADWAY_IN_STREAM(cuStreamSynchronize, stream_sync);
    HEADWAY_IN_STREAM(cuStreamQuery, stream_query);
    HEADWAY_READ(cuEventSynchronize, event_sync, nullptr);
    HEADWAY_READ(cuEventQuery, event_query, nullptr);
    HEADWAY_READ(cuEventElapsedTime, event_query, nullptr);
#if CUDA_VERSION >= 13000
    HEADWAY_READ(cuEventElapsedTime_v2, event_query, nullptr);
    case HEADWAY_ID(cuCtxSynchronize_v2):
#endif
    case HEADWAY_ID(cuCtxSynchronize): return {.operation = Operation::device_sync};

    // With lazy loading, whichever of these first needs a kernel loads it.
    case HEADWAY_ID(cuModuleLoad):
    case HEADWAY_ID(cuModuleLoadData):
    case HEADWAY_ID(cuModuleLoadDataEx):
    case HEADWAY_ID(cuModuleLoadFatBinary):
    case HEADWAY_ID(cuModuleGetFunction):
    case HEADWAY_ID(cuModuleGetGlobal_v2):
    case HEADWAY_ID(cuLibraryLoadData):
    case HEADWAY_ID(cuLibraryLoadFromFile):
    case HEADWAY_ID(cuLibraryGetKernel):
    case HEADWAY_ID(cuLibraryGetModule):
    case HEADWAY_ID(cuLibraryGetGlobal):
    case HEADWAY_ID(cuKernelGetFunction):
    case HEADWAY_ID(cuKernelGetAttribute):
    case HEADWAY_ID(cuKernelSetAttribute):
    case HEADWAY_ID(cuFuncSetAttribute):
    case HEADWAY_ID(cuOccupancyMaxActiveBlocksPerMultiprocessor):
    case HEADWAY_ID(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags):
#if CUDA_VERSION >= 12040
    case HEADWAY_ID(cuFuncLoad):
#endif
    case HEADWAY_ID(cuFuncGetAttribute): return {.operation = Operation::load};

    case HEADWAY_ID(cuMemAlloc_v2):
    case HEADWAY_ID(cuMemAllocPitch_v2):
    case HEADWAY_ID(cuMemAllocManaged): return {.operation = Operation::allocate};
    case HEADWAY_ID(cuMemAllocHost_v2):
    case HEADWAY_ID(cuMemHostAlloc):
    case HEADWAY_ID(cuMemHostRegister_v2): return {.operation = Operation::allocate_host};
    case HEADWAY_ID(cuMemFree_v2):
    case HEADWAY_ID(cuArrayDestroy): return {.operation = Operation::free};
    case HEADWAY_ID(cuMemFreeHost):
    case HEADWAY_ID(cuMemHostUnregister): return {.operation = Operation::free_host};
    case HEADWAY_ID(cuCtxSetLimit): return {.operation = Operation::set_limit};

    case HEADWAY_ID(cuInit):
    case HEADWAY_ID(cuDevicePrimaryCtxRetain): return {.operation = Operation::start};
    case HEADWAY_ID(cuStreamCreate): return read_new_stream(parameters, &cuStreamCreate_params::Flags);
    case HEADWAY_ID(cuStreamCreateWithPriority):
      return read_new_stream(parameters, &cuStreamCreateWithPriority_params::flags);
    case HEADWAY_ID(cuCtxDestroy_v2):
    case HEADWAY_ID(cuDevicePrimaryCtxReset):
    case HEADWAY_ID(cuDevicePrimaryCtxReset_v2): return {.operation = Operation::teardown};

#if CUDA_VERSION >= 12030
    case HEADWAY_ID(cuStreamBeginCaptureToGraph):
    case HEADWAY_ID(cuStreamBeginCaptureToGraph_ptsz):
#endif
    case HEADWAY_ID(cuStreamBeginCapture_v2):
    case HEADWAY_ID(cuStreamBeginCapture_v2_ptsz): return {.capture = Capture::begins};
    case HEADWAY_ID(cuStreamEndCapture):
    case HEADWAY_ID(cuStreamEndCapture_ptsz): return {.capture = Capture::ends};
    default: return {};
  }
}

}  // namespace

Arguments decode(CUpti_CallbackDomain domain, CUpti_CallbackId call, const void* parameters) {
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) return decode_driver_call(call, parameters);
  // cudaFree(nullptr) is the customary way to start the runtime. Any other free may be a destructor's.
  const bool frees = call == CUPTI_RUNTIME_TRACE_CBID_cudaFree_v3020 &&
                     static_cast<const cudaFree_v3020_params*>(parameters)->devPtr != nullptr;
  return {.operation = frees ? Operation::free : Operation::start};
}

std::span<const CUpti_CallbackId> lookup_calls() {
  static constexpr auto calls = std::to_array<CUpti_CallbackId>({
      HEADWAY_ID(cuCtxGetCurrent),
      HEADWAY_ID(cuCtxSetCurrent),
      HEADWAY_ID(cuCtxPushCurrent_v2),
      HEADWAY_ID(cuCtxPopCurrent_v2),
      HEADWAY_ID(cuCtxGetDevice),
      HEADWAY_ID(cuDeviceGet),
      HEADWAY_ID(cuDeviceGetAttribute),
      HEADWAY_ID(cuDevicePrimaryCtxGetState),
      HEADWAY_ID(cuGetProcAddress),
      HEADWAY_ID(cuGetProcAddress_v2),
      HEADWAY_ID(cuPointerGetAttribute),
      HEADWAY_ID(cuPointerGetAttributes),
      HEADWAY_ID(cuStreamIsCapturing),
      HEADWAY_ID(cuStreamIsCapturing_ptsz),
      HEADWAY_ID(cuStreamGetCaptureInfo_v2),
      HEADWAY_ID(cuStreamGetCaptureInfo_v2_ptsz),
      HEADWAY_ID(cuThreadExchangeStreamCaptureMode),
      HEADWAY_ID(cuTensorMapEncodeTiled),
#if CUDA_VERSION >= 12030
      HEADWAY_ID(cuKernelGetName),
      HEADWAY_ID(cuStreamGetCaptureInfo_v3),
      HEADWAY_ID(cuStreamGetCaptureInfo_v3_ptsz),
#endif
#if CUDA_VERSION >= 13000
      HEADWAY_ID(cuCtxGetDevice_v2),
#endif
  });
  return calls;
}

std::span<const CUpti_CallbackId> opening_runtime_calls() {
  static constexpr auto calls = std::to_array<CUpti_CallbackId>({
      CUPTI_RUNTIME_TRACE_CBID_cudaSetDevice_v3020,
      CUPTI_RUNTIME_TRACE_CBID_cudaMemGetInfo_v3020,
      CUPTI_RUNTIME_TRACE_CBID_cudaMalloc_v3020,
      CUPTI_RUNTIME_TRACE_CBID_cudaMallocHost_v3020,
      CUPTI_RUNTIME_TRACE_CBID_cudaHostAlloc_v3020,
      CUPTI_RUNTIME_TRACE_CBID_cudaFree_v3020,
      CUPTI_RUNTIME_TRACE_CBID_cudaMemcpy_v3020,
      CUPTI_RUNTIME_TRACE_CBID_cudaMemset_v3020,
      CUPTI_RUNTIME_TRACE_CBID_cudaStreamCreate_v3020,
      CUPTI_RUNTIME_TRACE_CBID_cudaStreamCreateWithFlags_v5000,
      CUPTI_RUNTIME_TRACE_CBID_cudaDeviceSynchronize_v3020,
  });
  return calls;
}

}  // namespace headway::tracer
