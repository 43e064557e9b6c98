#include "harness/shim/tracer/tests/linux/fake_driver.hpp"

#include <dlfcn.h>

#include <atomic>
#include <bitset>
#include <cstdlib>

#include "harness/shim/tracer/linux/process.hpp"

namespace headway::fake_driver {
namespace {

CUpti_CallbackFunc subscribed = nullptr;
std::array<std::bitset<1024>, CUPTI_CB_DOMAIN_SIZE> enabled;
CUstream capturing = nullptr;
const std::atomic<unsigned>* awaited_word = nullptr;
unsigned awaited_value = 0;

/// The tracer's own calls are reported to it too.
CUresult answer(const std::function<void()>& body) {
  return call({CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuDriverGetVersion, "cuLookup", nullptr},
              [&] {
                body();
                return CUDA_SUCCESS;
              });
}

}  // namespace

void start() {
  void* library = dlopen(tracer::variable_or_empty("CUDA_INJECTION64_PATH").c_str(), RTLD_NOW);
  if (void* initialize = library == nullptr ? nullptr : dlsym(library, "InitializeInjection"))
    reinterpret_cast<int (*)()>(initialize)();
  // The call that loaded the library returns.
  CUresult result = CUDA_SUCCESS;
  const CUpti_CallbackData data{.callbackSite = CUPTI_API_EXIT,
                                .functionName = "cuInit",
                                .functionReturnValue = &result};
  if (subscribed != nullptr)
    subscribed(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuInit, &data);
}

CUresult call(const Request& request, const std::function<CUresult()>& body) {
  if (subscribed == nullptr || !enabled.at(request.domain)[request.id]) return body();
  static int context = 0;
  CUresult result = CUDA_ERROR_UNKNOWN;
  CUpti_CallbackData data{.callbackSite = CUPTI_API_ENTER,
                          .functionName = request.name,
                          .functionParams = request.parameters,
                          .functionReturnValue = &result,
                          .symbolName = request.symbol,
                          .context = reinterpret_cast<CUcontext>(&context),
                          .contextUid = 1};
  subscribed(nullptr, request.domain, request.id, &data);
  result = body();
  data.callbackSite = CUPTI_API_EXIT;
  subscribed(nullptr, request.domain, request.id, &data);
  return result;
}

void set_capturing(CUstream stream) { capturing = stream; }

bool is_held() { return awaited_word != nullptr && *awaited_word < awaited_value; }

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// performance-no-int-to-ptr)
extern "C" {

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*handle*/, CUpti_CallbackFunc callback, void* /*data*/) {
  if (!tracer::variable_or_empty("FAKE_CUPTI_TAKEN").empty())
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  subscribed = callback;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(std::uint32_t /*on*/, CUpti_SubscriberHandle /*handle*/,
                              CUpti_CallbackDomain domain) {
  enabled.at(domain).set();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t on, CUpti_SubscriberHandle /*handle*/,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  enabled.at(domain).set(id, on != 0);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult /*result*/, const char** text) {
  *text = "the fake's refusal";
  return CUPTI_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned /*count*/, CUpointer_attribute* /*which*/, void** into,
                                CUdeviceptr address) {
  return answer([&] {
    unsigned& type = *static_cast<unsigned*>(*into);
    type = 0;
    if (address == device_memory) type = CU_MEMORYTYPE_DEVICE;
    if (address == pinned_memory) type = CU_MEMORYTYPE_HOST;
  });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return answer([&] {
    *status = stream == capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction /*kernel*/, int threads,
                                                     size_t /*shared*/) {
  return answer([&] { *blocks = 2048 / threads; });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return answer([&] { *device = 0; });
}

CUresult cuDeviceGetAttribute(int* multiprocessors, CUdevice_attribute /*which*/, CUdevice /*device*/) {
  return answer([&] { *multiprocessors = 10; });
}

CUresult cuMemHostRegister(void* /*memory*/, size_t /*bytes*/, unsigned /*flags*/) {
  return answer([] {});
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* memory, unsigned /*flags*/) {
  return answer([&] { *address = reinterpret_cast<CUdeviceptr>(memory); });
}

CUresult cuStreamWaitValue32(CUstream /*stream*/, CUdeviceptr address, cuuint32_t value, unsigned /*flags*/) {
  return answer([&] {
    awaited_word = reinterpret_cast<const std::atomic<unsigned>*>(address);
    awaited_value = value;
  });
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// performance-no-int-to-ptr)

}  // namespace headway::fake_driver
