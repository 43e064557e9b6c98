// CMakeLists.txt reads the names in the INTERPOSE lines, and gives each to the linker's --wrap.

#include "harness/worker/inject/interposer.hpp"

#include <map>
#include <vector>

#include "harness/worker/scenario/driver.hpp"

namespace headway::inject {
namespace {

Handler outermost = [](const Call& call) { return call.make(); };
bool (*may_interpose)() = [] { return true; };
std::vector<std::function<void()>> last_actions;
thread_local bool in_handler = false;

template <auto function>
decltype(function) real = nullptr;
template <auto function>
std::string_view function_name;

void find_stream(cudaStream_t& /*found*/, const auto& /*argument*/) {}
void find_stream(cudaStream_t& found, cudaStream_t argument) {
  if (argument != nullptr) found = argument;
}
void find_stream(cudaStream_t& found, const cudaLaunchConfig_t* config) {
  find_stream(found, config->stream);
}

void note(Details& /*details*/, const auto& /*argument*/) {}
void note(Details& details, cudaEvent_t event) { details.event = event; }
void note(Details& details, cudaGraphExec_t graph) { details.graph = graph; }
void note(Details& details, cudaMemcpyKind direction) { details.direction = direction; }
void note(Details& details, cudaStream_t* made) { details.new_stream = made; }
void note(Details& details, cudaEvent_t* made) { details.new_event = made; }
void note(Details& details, cudaGraphExec_t* made) { details.new_graph = made; }
void note(Details& details, unsigned flags) { details.flags = flags; }
void note(Details& details, int priority) { details.priority = priority; }
void note(Details& details, const cudaLaunchConfig_t* config) {
  for (unsigned at = 0; at < config->numAttrs; ++at)
    details.dependent |= config->attrs[at].id == cudaLaunchAttributeProgrammaticStreamSerialization;
}
/// The largest will do for a copy in two dimensions.
void note(Details& details, std::size_t bytes) { details.bytes = std::max(details.bytes, bytes); }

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
template <auto function, Operation operation, StreamZero zero = StreamZero::legacy, class Status,
          class... Parameters>
Status interposer(Parameters... arguments) {
  if (in_handler || !may_interpose()) return real<function>(arguments...);
  cudaStream_t named = zero == StreamZero::legacy ? cudaStreamLegacy : cudaStreamPerThread;
  (find_stream(named, arguments), ...);
  Details details{function_name<function>};  // NOLINT(misc-const-correctness): a call may have no argument
  (note(details, arguments), ...);
  const Call call{operation, named,
                  [&]([[maybe_unused]] cudaStream_t stream) {
                    const auto& replaced = replacement<function>;
                    return static_cast<cudaError_t>(replaced
                                                        ? replaced(moved_to(stream, arguments)...)
                                                        : real<function>(moved_to(stream, arguments)...));
                  },
                  details};

  in_handler = true;
  const cudaError_t status = outermost(call);
  in_handler = false;
  return static_cast<Status>(status);
}

template <auto function, Operation operation>
void* interposed_driver_function(void* symbol, std::string_view name) {
  function_name<function> = name;
  real<function> = reinterpret_cast<decltype(function)>(symbol);
  return reinterpret_cast<void*>(static_cast<decltype(function)>(interposer<function, operation>));
}

}  // namespace

void intercept(Handler handler) {
  outermost = [outer = std::move(handler), inner = std::move(outermost)](const Call& call) {
    return outer(
        {call.operation, call.stream,
         [&](cudaStream_t stream) { return inner({call.operation, stream, call.make_in, call.details}); },
         call.details});
  };
}

void intercept(Operation operation, Handler handler) {
  intercept([operation, handler = std::move(handler)](const Call& call) {
    return call.operation == operation ? handler(call) : call.make();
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
  template <>                                                                                       \
  constinit std::string_view function_name<function> = #function;                                   \
  }                                                                                                 \
  extern "C" decltype(&function) resolve_##function() { return interposer<function, __VA_ARGS__>; } \
  extern "C" [[gnu::ifunc("resolve_" #function)]] decltype(function) __wrap_##function

INTERPOSE(cudaLaunchKernel, Operation::launch);
INTERPOSE(cudaLaunchKernelExC, Operation::launch);
INTERPOSE(cudaLaunchCooperativeKernel, Operation::launch);
INTERPOSE(cudaGraphLaunch, Operation::graph_launch);
INTERPOSE(cudaMemcpyAsync, Operation::copy);
INTERPOSE(cudaMemcpy2DAsync, Operation::copy);
INTERPOSE(cudaMemcpy3DAsync, Operation::copy);
INTERPOSE(cudaMemsetAsync, Operation::fill);
INTERPOSE(cudaMemset2DAsync, Operation::fill);
INTERPOSE(cudaLaunchHostFunc, Operation::host_function);
INTERPOSE(cudaStreamAddCallback, Operation::host_function);
INTERPOSE(cudaEventRecord, Operation::record_event);
INTERPOSE(cudaEventRecordWithFlags, Operation::record_event);
INTERPOSE(cudaStreamWaitEvent, Operation::wait_event);
INTERPOSE(cudaMallocAsync, Operation::stream_allocation);
INTERPOSE(cudaMallocFromPoolAsync, Operation::stream_allocation);
INTERPOSE(cudaFreeAsync, Operation::stream_allocation);
INTERPOSE(cudaStreamQuery, Operation::stream_query);
INTERPOSE(cudaEventQuery, Operation::event_query);
INTERPOSE(cudaEventElapsedTime, Operation::event_query);
INTERPOSE(cudaStreamSynchronize, Operation::stream_sync);
INTERPOSE(cudaEventSynchronize, Operation::event_sync);
INTERPOSE(cudaDeviceSynchronize, Operation::device_sync);
INTERPOSE(cudaMemcpy, Operation::blocking_copy);
INTERPOSE(cudaMemset, Operation::blocking_copy);
INTERPOSE(cudaFree, Operation::free);
INTERPOSE(cudaFreeHost, Operation::free_host);
INTERPOSE(cudaDeviceSetLimit, Operation::set_limit);
INTERPOSE(cudaStreamDestroy, Operation::stream_destroy);
INTERPOSE(cudaDeviceGetAttribute, Operation::other);
INTERPOSE(cudaDeviceGetDefaultMemPool, Operation::other);
INTERPOSE(cudaDeviceGetLimit, Operation::other);
INTERPOSE(cudaDeviceGetStreamPriorityRange, Operation::other);
INTERPOSE(cudaDriverGetVersion, Operation::other);
INTERPOSE(cudaEventCreate, Operation::other);
INTERPOSE(cudaEventCreateWithFlags, Operation::other);
INTERPOSE(cudaEventDestroy, Operation::other);
INTERPOSE(cudaFuncGetAttributes, Operation::other);
INTERPOSE(cudaFuncSetAttribute, Operation::other);
INTERPOSE(cudaGetDeviceCount, Operation::other);
INTERPOSE(cudaGetFuncBySymbol, Operation::other);
INTERPOSE(cudaGetLastError, Operation::other);
INTERPOSE(cudaGraphAddChildGraphNode, Operation::other);
INTERPOSE(cudaGraphAddEmptyNode, Operation::other);
INTERPOSE(cudaGraphAddHostNode, Operation::other);
INTERPOSE(cudaGraphAddKernelNode, Operation::other);
INTERPOSE(cudaGraphAddMemAllocNode, Operation::other);
INTERPOSE(cudaGraphAddMemFreeNode, Operation::other);
INTERPOSE(cudaGraphAddMemcpyNode1D, Operation::other);
INTERPOSE(cudaGraphAddMemsetNode, Operation::other);
INTERPOSE(cudaGraphCreate, Operation::other);
INTERPOSE(cudaGraphDestroy, Operation::other);
INTERPOSE(cudaGraphExecDestroy, Operation::other);
INTERPOSE(cudaGraphExecKernelNodeSetParams, Operation::other);
INTERPOSE(cudaGraphExecUpdate, Operation::other);
INTERPOSE(cudaGraphInstantiate, Operation::other);
INTERPOSE(cudaGraphNodeSetEnabled, Operation::other);
INTERPOSE(cudaGraphUpload, Operation::other);
INTERPOSE(cudaHostAlloc, Operation::other);
INTERPOSE(cudaIpcCloseMemHandle, Operation::other);
INTERPOSE(cudaIpcGetEventHandle, Operation::other);
INTERPOSE(cudaIpcGetMemHandle, Operation::other);
INTERPOSE(cudaIpcOpenEventHandle, Operation::other);
INTERPOSE(cudaIpcOpenMemHandle, Operation::other);
INTERPOSE(cudaMalloc, Operation::other);
INTERPOSE(cudaMemPoolCreate, Operation::other);
INTERPOSE(cudaMemPoolDestroy, Operation::other);
INTERPOSE(cudaMemPoolSetAttribute, Operation::other);
INTERPOSE(cudaOccupancyMaxActiveBlocksPerMultiprocessor, Operation::other);
INTERPOSE(cudaOccupancyMaxPotentialClusterSize, Operation::other);
INTERPOSE(cudaPeekAtLastError, Operation::other);
INTERPOSE(cudaSetDevice, Operation::other);
INTERPOSE(cudaSetDeviceFlags, Operation::other);
INTERPOSE(cudaStreamBeginCapture, Operation::other);
INTERPOSE(cudaStreamCreate, Operation::other);
INTERPOSE(cudaStreamCreateWithFlags, Operation::other);
INTERPOSE(cudaStreamCreateWithPriority, Operation::other);
INTERPOSE(cudaStreamEndCapture, Operation::other);
INTERPOSE(cudaStreamIsCapturing, Operation::other);

#if CUDART_VERSION >= 12040
INTERPOSE(cudaGraphAddNode, Operation::other);
INTERPOSE(cudaGraphConditionalHandleCreate, Operation::other);
#endif
#if CUDART_VERSION >= 12040 && CUDART_VERSION < 13000
INTERPOSE(cudaGraphAddNode_v2, Operation::other);
#endif
#if CUDART_VERSION >= 12080
INTERPOSE(cudaMemcpyBatchAsync, Operation::copy);
#endif

// What <<<>>> becomes, in a file compiled with --default-stream per-thread too.
#if CUDART_VERSION >= 13000
extern "C" cudaError_t __cudaLaunchKernel_ptsz(cudaKernel_t, dim3, dim3, void**, std::size_t, cudaStream_t);
extern "C" decltype(__cudaLaunchKernel_ptsz) __cudaLaunchKernel;
INTERPOSE(__cudaLaunchKernel, Operation::launch);
INTERPOSE(__cudaLaunchKernel_ptsz, Operation::launch, StreamZero::per_thread);
#else
extern "C" decltype(cudaLaunchKernel) cudaLaunchKernel_ptsz;
INTERPOSE(cudaLaunchKernel_ptsz, Operation::launch, StreamZero::per_thread);
#endif

// NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)

// Scenarios reach the driver API through os::driver_symbol.
extern "C" decltype(os::driver_symbol) real_driver_symbol asm("__real_" HEADWAY_DRIVER_SYMBOL);
extern "C" decltype(os::driver_symbol) interposed_driver_symbol asm("__wrap_" HEADWAY_DRIVER_SYMBOL);

#define DRIVER_ROW(function, operation) \
  {HEADWAY_SYMBOL(function), interposed_driver_function<function, Operation::operation>}

void* interposed_driver_symbol(os::DriverLibrary library, const char* name) {
  static const std::map<std::string_view, void* (*)(void*, std::string_view)> interposed{
      DRIVER_ROW(cuLaunchKernel, launch),
      DRIVER_ROW(cuGraphLaunch, graph_launch),
      DRIVER_ROW(cuLaunchHostFunc, host_function),
      DRIVER_ROW(cuMemcpyHtoDAsync, copy),
      DRIVER_ROW(cuMemcpyDtoHAsync, copy),
      DRIVER_ROW(cuMemcpyDtoDAsync, copy),
      DRIVER_ROW(cuMemsetD32Async, fill),
      DRIVER_ROW(cuStreamWriteValue32, value_write),
      DRIVER_ROW(cuStreamWriteValue64, value_write),
      DRIVER_ROW(cuStreamBatchMemOp, value_write),
      DRIVER_ROW(cuStreamWaitValue32, value_wait),
      DRIVER_ROW(cuSignalExternalSemaphoresAsync, semaphore_signal),
      DRIVER_ROW(cuWaitExternalSemaphoresAsync, semaphore_wait),
      DRIVER_ROW(cuEventRecord, record_event),
      DRIVER_ROW(cuStreamWaitEvent, wait_event),
#if CUDA_VERSION >= 12050
      DRIVER_ROW(cuCtxRecordEvent, context_record),
      DRIVER_ROW(cuGreenCtxRecordEvent, context_record),
      DRIVER_ROW(cuCtxWaitEvent, context_wait),
      DRIVER_ROW(cuGreenCtxWaitEvent, context_wait),
      DRIVER_ROW(cuGreenCtxStreamCreate, other),
#endif
      DRIVER_ROW(cuStreamQuery, stream_query),
      DRIVER_ROW(cuEventQuery, event_query),
      DRIVER_ROW(cuStreamSynchronize, stream_sync),
      DRIVER_ROW(cuEventSynchronize, event_sync),
      DRIVER_ROW(cuCtxSynchronize, device_sync),
      DRIVER_ROW(cuEventCreate, other),
      DRIVER_ROW(cuModuleGetLoadingMode, other),
      DRIVER_ROW(cuStreamCreate, other),
      DRIVER_ROW(cuStreamCreateWithPriority, other),
      DRIVER_ROW(cuCtxPushCurrent, other),
      DRIVER_ROW(cuCtxPopCurrent, other),
  };
  void* symbol = real_driver_symbol(library, name);
  const auto found = interposed.find(name);
  return symbol == nullptr || found == interposed.end() ? symbol : found->second(symbol, found->first);
}

}  // namespace headway::inject
