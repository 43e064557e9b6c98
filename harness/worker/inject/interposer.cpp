// CMakeLists.txt reads the names in the INTERPOSE lines, and gives each to the linker's --wrap.

#include "harness/worker/inject/interposer.hpp"

#include <string_view>
#include <vector>

#include "harness/base/os/os.hpp"

namespace headway::inject {
namespace {

Handler outermost = [](const Call& call) { return call.make(); };
bool (*may_interpose)() = [] { return true; };
std::vector<std::function<void()>> last_actions;
thread_local bool in_handler = false;

template <auto function>
decltype(function) real = nullptr;

void find_stream(cudaStream_t& /*found*/, const auto& /*argument*/) {}
void find_stream(cudaStream_t& found, cudaStream_t argument) {
  if (argument != nullptr) found = argument;
}
void find_stream(cudaStream_t& found, const cudaLaunchConfig_t* config) {
  find_stream(found, config->stream);
}

/// Lives until the end of the call that takes it.
struct MovedLaunch {
  cudaLaunchConfig_t config;
  operator const cudaLaunchConfig_t*() const { return &config; }
};

auto moved_to(cudaStream_t /*stream*/, auto argument) { return argument; }
cudaStream_t moved_to(cudaStream_t stream, cudaStream_t /*argument*/) { return stream; }
MovedLaunch moved_to(cudaStream_t stream, const cudaLaunchConfig_t* config) {
  MovedLaunch moved{*config};
  moved.config.stream = stream;
  return moved;
}

enum class StreamZero : std::uint8_t { legacy, per_thread };

/// The driver API numbers its errors as the runtime does.
template <auto function, Act act, StreamZero zero = StreamZero::legacy, class Status, class... Parameters>
Status interposer(Parameters... arguments) {
  if (in_handler || !may_interpose()) return real<function>(arguments...);
  cudaStream_t named = zero == StreamZero::legacy ? cudaStreamLegacy : cudaStreamPerThread;
  (find_stream(named, arguments), ...);
  const Call call{act, named, [&]([[maybe_unused]] cudaStream_t stream) {
                    const auto& replaced = replacement<function>;
                    return static_cast<cudaError_t>(replaced
                                                        ? replaced(moved_to(stream, arguments)...)
                                                        : real<function>(moved_to(stream, arguments)...));
                  }};

  in_handler = true;
  const cudaError_t status = outermost(call);
  in_handler = false;
  return static_cast<Status>(status);
}

template <auto function, Act act>
void* interposed_driver_function(void* symbol) {
  real<function> = reinterpret_cast<decltype(function)>(symbol);
  return reinterpret_cast<void*>(static_cast<decltype(function)>(interposer<function, act>));
}

}  // namespace

void intercept(Handler handler) {
  outermost = [outer = std::move(handler), inner = std::move(outermost)](const Call& call) {
    return outer({call.act, call.stream,
                  [&](cudaStream_t stream) { return inner({call.act, stream, call.make_in}); }});
  };
}

void intercept(Act act, Handler handler) {
  intercept([act, handler = std::move(handler)](const Call& call) {
    return call.act == act ? handler(call) : call.make();
  });
}

void stay_out_until(bool (*condition)()) { may_interpose = condition; }

void after_main(std::function<void()> action) { last_actions.push_back(std::move(action)); }

void finish_interposing() {
  in_handler = true;
  for (const auto& action : last_actions) action();
}

// NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming): the linker fixes these names

// An indirect function takes its signature from CUDA's header, so that none is spelled out here.
#define INTERPOSE(function, ...)                                                                    \
  namespace {                                                                                       \
  extern "C" decltype(function) __real_##function;                                                  \
  template <>                                                                                       \
  constinit decltype(&function) real<function> = __real_##function;                                 \
  }                                                                                                 \
  extern "C" decltype(&function) resolve_##function() { return interposer<function, __VA_ARGS__>; } \
  extern "C" [[gnu::ifunc("resolve_" #function)]] decltype(function) __wrap_##function

INTERPOSE(cudaLaunchKernel, Act::kernel);
INTERPOSE(cudaLaunchKernelExC, Act::kernel);
INTERPOSE(cudaGraphLaunch, Act::graph);
INTERPOSE(cudaMemcpyAsync, Act::copy);
INTERPOSE(cudaMemsetAsync, Act::copy);
INTERPOSE(cudaLaunchHostFunc, Act::host_function);
INTERPOSE(cudaStreamAddCallback, Act::host_function);
INTERPOSE(cudaEventRecord, Act::record);
INTERPOSE(cudaStreamWaitEvent, Act::event_wait);
INTERPOSE(cudaMallocAsync, Act::allocation);
INTERPOSE(cudaMallocFromPoolAsync, Act::allocation);
INTERPOSE(cudaFreeAsync, Act::allocation);
INTERPOSE(cudaStreamQuery, Act::stream_query);
INTERPOSE(cudaEventQuery, Act::event_query);
INTERPOSE(cudaStreamSynchronize, Act::stream_sync);
INTERPOSE(cudaEventSynchronize, Act::event_sync);
INTERPOSE(cudaDeviceSynchronize, Act::device_sync);
INTERPOSE(cudaMemcpy, Act::blocking_copy);
INTERPOSE(cudaMemset, Act::blocking_copy);
INTERPOSE(cudaFree, Act::free);
INTERPOSE(cudaFreeHost, Act::free);
INTERPOSE(cudaDeviceGetAttribute, Act::other);
INTERPOSE(cudaDeviceGetLimit, Act::other);
INTERPOSE(cudaDeviceGetStreamPriorityRange, Act::other);
INTERPOSE(cudaDeviceSetLimit, Act::other);
INTERPOSE(cudaDriverGetVersion, Act::other);
INTERPOSE(cudaEventCreateWithFlags, Act::other);
INTERPOSE(cudaEventDestroy, Act::other);
INTERPOSE(cudaEventElapsedTime, Act::other);
INTERPOSE(cudaFuncGetAttributes, Act::other);
INTERPOSE(cudaFuncSetAttribute, Act::other);
INTERPOSE(cudaGetDeviceCount, Act::other);
INTERPOSE(cudaGetLastError, Act::other);
INTERPOSE(cudaGraphDestroy, Act::other);
INTERPOSE(cudaGraphExecDestroy, Act::other);
INTERPOSE(cudaGraphInstantiate, Act::other);
INTERPOSE(cudaHostAlloc, Act::other);
INTERPOSE(cudaMalloc, Act::other);
INTERPOSE(cudaMemPoolCreate, Act::other);
INTERPOSE(cudaOccupancyMaxActiveBlocksPerMultiprocessor, Act::other);
INTERPOSE(cudaOccupancyMaxPotentialClusterSize, Act::other);
INTERPOSE(cudaPeekAtLastError, Act::other);
INTERPOSE(cudaSetDevice, Act::other);
INTERPOSE(cudaSetDeviceFlags, Act::other);
INTERPOSE(cudaStreamBeginCapture, Act::other);
INTERPOSE(cudaStreamCreateWithFlags, Act::other);
INTERPOSE(cudaStreamCreateWithPriority, Act::other);
INTERPOSE(cudaStreamDestroy, Act::other);
INTERPOSE(cudaStreamEndCapture, Act::other);
INTERPOSE(cudaStreamIsCapturing, Act::other);

// What <<<>>> becomes in a file compiled with --default-stream per-thread.
#if CUDART_VERSION >= 13000
extern "C" cudaError_t __cudaLaunchKernel_ptsz(cudaKernel_t, dim3, dim3, void**, std::size_t, cudaStream_t);
INTERPOSE(__cudaLaunchKernel_ptsz, Act::kernel, StreamZero::per_thread);
#else
extern "C" decltype(cudaLaunchKernel) cudaLaunchKernel_ptsz;
INTERPOSE(cudaLaunchKernel_ptsz, Act::kernel, StreamZero::per_thread);
#endif

// NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)

// Scenarios reach the driver API through os::driver_symbol.
extern "C" decltype(os::driver_symbol) real_driver_symbol asm("__real_" HEADWAY_DRIVER_SYMBOL);
extern "C" decltype(os::driver_symbol) interposed_driver_symbol asm("__wrap_" HEADWAY_DRIVER_SYMBOL);

void* interposed_driver_symbol(os::DriverLibrary library, const char* name) {
  void* symbol = real_driver_symbol(library, name);
  const auto is = [&](std::string_view wanted) { return symbol != nullptr && name == wanted; };
  if (is("cuStreamWaitValue32_v2"))
    return interposed_driver_function<cuStreamWaitValue32, Act::value_wait>(symbol);
  if (is("cuStreamWriteValue32_v2"))
    return interposed_driver_function<cuStreamWriteValue32, Act::value_write>(symbol);
  if (is("cuStreamWriteValue64_v2"))
    return interposed_driver_function<cuStreamWriteValue64, Act::value_write>(symbol);
  if (is("cuModuleGetLoadingMode"))
    return interposed_driver_function<cuModuleGetLoadingMode, Act::other>(symbol);
  return symbol;
}

}  // namespace headway::inject
