#include "harness/shim/tracer/tests/linux/fake_driver.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <deque>
#include <string_view>
#include <thread>
#include <utility>

namespace headway::fake_driver {
namespace {

const pid_t owner = getpid();
thread_local std::function<CUresult()> next_body;
thread_local CUcontext current = reinterpret_cast<CUcontext>(0x100);
thread_local std::array<std::uintptr_t, 11> launched;
CUstream capturing = nullptr;
const std::atomic<unsigned>* awaited_word = nullptr;
unsigned awaited_value = 0;
std::deque<std::pair<unsigned*, unsigned>> writes;

CUresult act() { return next_body ? std::exchange(next_body, {})() : CUDA_SUCCESS; }

template <class Value>
CUresult answer(Value* into, std::type_identity_t<Value> value) {
  *into = value;
  return getpid() == owner ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

template <class Value>
std::uintptr_t bits(Value* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

CUresult sync_of_the_future(void* /*unknown*/) { return act(); }

}  // namespace

void on_next_call(std::function<CUresult()> body) { next_body = std::move(body); }

bool is_held() { return awaited_word != nullptr && *awaited_word < awaited_value; }

void write_values(int count) {
  for (; count > 0 && !writes.empty(); --count, writes.pop_front())
    *writes.front().first = writes.front().second;
}

const std::array<std::uintptr_t, 11>& last_launch() { return launched; }

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
// NOLINTBEGIN(readability-named-parameter, performance-no-int-to-ptr, misc-use-internal-linkage)
extern "C" {

CUresult cuLaunchKernel(CUfunction kernel, unsigned x, unsigned y, unsigned z, unsigned width,
                        unsigned height, unsigned depth, unsigned shared, CUstream stream, void** parameters,
                        void** extra) {
  launched = {bits(kernel),     x,          y, z, width, height, depth, shared, bits(stream),
              bits(parameters), bits(extra)};
  return act();
}

CUresult cuLaunchHostFunc(CUstream, CUhostFn function, void* data) {
  static std::atomic<bool> one_runs;
  if (!one_runs.exchange(true)) std::thread(function, data).detach();
  return act();
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  static std::atomic<std::uintptr_t> last = 0x10000;
  return answer(stream, reinterpret_cast<CUstream>(last += 16));
}

CUresult cuStreamWaitValue32(CUstream, CUdeviceptr address, cuuint32_t value, unsigned) {
  awaited_word = reinterpret_cast<const std::atomic<unsigned>*>(address);
  awaited_value = value;
  return CUDA_SUCCESS;
}

CUresult cuStreamWriteValue32(CUstream, CUdeviceptr address, cuuint32_t value, unsigned) {
  writes.emplace_back(reinterpret_cast<unsigned*>(address), value);
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode) { return answer(&capturing, stream); }
CUresult cuStreamEndCapture(CUstream, CUgraph*) { return capturing = nullptr, act(); }
CUresult cuStreamSynchronize(CUstream) { return act(); }
CUresult cuStreamSynchronize_ptsz(CUstream) { return act(); }
CUresult cuStreamQuery(CUstream) { return act(); }
CUresult cuStreamBatchMemOp(CUstream, unsigned, CUstreamBatchMemOpParams*, unsigned) { return act(); }
CUresult cuFuncGetAttribute(int*, CUfunction_attribute, CUfunction) { return act(); }
CUresult cuModuleUnload(CUmodule) { return act(); }
CUresult cuEventQuery(CUevent) { return act(); }
CUresult cuCtxSynchronize() { return act(); }
CUresult cuCtxSynchronize_v2(CUcontext) { return act(); }
CUresult cuMemAlloc(CUdeviceptr*, size_t) { return getpid() == owner ? act() : CUDA_ERROR_NOT_INITIALIZED; }
CUresult cuMemFree(CUdeviceptr) { return getpid() == owner ? act() : CUDA_ERROR_NOT_INITIALIZED; }
CUresult cuMemcpy(CUdeviceptr, CUdeviceptr, size_t) { return act(); }
CUresult cuMemcpyAsync(CUdeviceptr, CUdeviceptr, size_t, CUstream) { return act(); }
CUresult cuMemsetD32Async(CUdeviceptr, unsigned, size_t, CUstream) { return act(); }
CUresult cuMemHostRegister(void*, size_t, unsigned) { return CUDA_SUCCESS; }

CUresult cuCtxSetCurrent(CUcontext context) { return answer(&current, context); }
CUresult cuCtxGetCurrent(CUcontext* context) { return answer(context, current); }
CUresult cuCtxGetDevice(CUdevice* device) { return answer(device, 0); }
CUresult cuDeviceGetAttribute(int* multiprocessors, CUdevice_attribute, CUdevice) {
  return answer(multiprocessors, 10);
}
CUresult cuFuncGetName(const char** name, CUfunction kernel) {
  return answer(name, reinterpret_cast<const char*>(kernel));
}
CUresult cuGetErrorName(CUresult, const char** name) { return answer(name, "CUDA_ERROR_OF_THE_FAKE"); }

CUresult cuPointerGetAttributes(unsigned, CUpointer_attribute*, void** into, CUdeviceptr address) {
  const unsigned if_on_host = address == pinned_memory ? unsigned{CU_MEMORYTYPE_HOST} : 0U;
  return answer(static_cast<unsigned*>(*into),
                address == device_memory ? unsigned{CU_MEMORYTYPE_DEVICE} : if_on_host);
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return answer(status,
                stream == capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction, int threads, size_t) {
  return answer(blocks, 2048 / threads);
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* memory, unsigned) {
  return answer(address, bits(memory));
}

/// It has a form of cuCtxSynchronize for CUDA 12, one for 13, and one for a version that is yet to come.
CUresult cuGetProcAddress(const char* symbol, void** function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult*) {
  const std::string_view name = symbol;
  const auto give = [&](auto* found) { return answer(function, reinterpret_cast<void*>(found)); };
  if (name == "cuGetProcAddress") return give(cuGetProcAddress);
  if (name == "cuDeviceGetAttribute") return give(cuDeviceGetAttribute);
  if (name == "cuStreamSynchronize")
    return give(flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM ? cuStreamSynchronize_ptsz
                                                                       : cuStreamSynchronize);
  if (name != "cuCtxSynchronize") return CUDA_ERROR_NOT_FOUND;
  if (version >= 99000) return give(sync_of_the_future);
  return version >= 13000 ? give(cuCtxSynchronize_v2) : give(cuCtxSynchronize);
}
}
// NOLINTEND(readability-named-parameter, performance-no-int-to-ptr, misc-use-internal-linkage)
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace headway::fake_driver
