// The library that the driver loads, through CUDA_INJECTION64_PATH, into each process that starts CUDA.
// Nothing here is ever destroyed: calls go on arriving while the process exits.

#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "harness/shim/batching/batch.hpp"
#include "harness/shim/tracer/linux/buffer_file.hpp"
#include "harness/shim/tracer/linux/host_functions.hpp"
#include "harness/shim/tracer/linux/process.hpp"
#include "harness/shim/tracer/linux/trace_writer.hpp"

namespace headway::tracer {
namespace {

struct Injection {
  std::string folder;
  Lookups lookups;
  pid_t owner = getpid();  ///< The process that started CUDA.
  bool forked = false;
  std::atomic<bool> buffer_owed = false;
  std::atomic<TraceWriter*> writer = nullptr;
  Batch* batch = nullptr;  ///< Only for the experiment that imitates batching.
};

Injection* injection = nullptr;
thread_local ThreadState this_thread;
/// Calls made inside a call, the tracer's own among them, are not the program's.
thread_local int call_depth = 0;

TraceWriter* new_writer() {
  TraceBuffer* buffer = map_new_buffer(injection->folder.c_str());
  if (buffer == nullptr) return nullptr;
  return new (std::nothrow)
      TraceWriter(*buffer, injection->lookups, injection->forked ? injection->owner : 0);
}

/// The child still maps its parent's buffer. It gets its own only if it calls CUDA, as most never do.
void after_fork_in_child() {
  injection->forked = true;
  injection->writer = nullptr;
  injection->batch = nullptr;
  injection->buffer_owed = true;
  this_thread = {};
  call_depth = 0;
}

TraceWriter* current_writer() {
  if (injection->buffer_owed && injection->buffer_owed.exchange(false)) {
    if (TraceWriter* writer = new_writer()) {
      writer->open({}, false);
      injection->writer = writer;
    }
  }
  return injection->writer;
}

class HostFunctionWatch {
 public:
  explicit HostFunctionWatch(const void* function) {
    if (TraceWriter* writer = injection->writer) writer->enter_host_function(this_thread, function);
  }
  HostFunctionWatch(const HostFunctionWatch&) = delete;
  HostFunctionWatch& operator=(const HostFunctionWatch&) = delete;
  ~HostFunctionWatch() { TraceWriter::leave_host_function(this_thread); }
};

/// CUPTI does not promise that the driver takes up a changed argument. If not, the original runs unwatched.
void watch_host_function(const Arguments& arguments) {
  if (CUhostFn* function = arguments.host_function)
    *function = StandIns<HostFunctionWatch, void*>::for_function(*function);
  if (CUstreamCallback* callback = arguments.callback)
    *callback = StandIns<HostFunctionWatch, CUstream, CUresult, void*>::for_function(*callback);
}

void enter_batch(Batch& batch, const ThreadState& thread) {
  batch.enter();
  if (flushes(thread.call.operation)) {
    batch.flush();
  } else if (submits(thread.call.operation)) {
    batch.hold(*thread.arguments.stream);
  }
}

void on_enter(CUpti_CallbackDomain domain, CUpti_CallbackId call, const CUpti_CallbackData& data) {
  TraceWriter* writer = current_writer();
  if (writer == nullptr) return;
  writer->enter(this_thread, decode(domain, call, data.functionParams), data);
  if (this_thread.call.operation == Operation::host_function) watch_host_function(this_thread.arguments);
  if (injection->batch != nullptr) enter_batch(*injection->batch, this_thread);
}

void on_leave(const CUpti_CallbackData& data) {
  TraceWriter* writer = injection->writer;
  if (writer == nullptr || !this_thread.in_call()) return;
  if (injection->batch != nullptr) injection->batch->leave();
  const auto* result = static_cast<const CUresult*>(data.functionReturnValue);
  writer->leave(this_thread, result == nullptr ? CallResult::success : static_cast<CallResult>(*result));
}

void CUPTIAPI on_callback(void* /*unused*/, CUpti_CallbackDomain domain, CUpti_CallbackId call,
                          const void* details) {
  if (domain != CUPTI_CB_DOMAIN_DRIVER_API && (domain != CUPTI_CB_DOMAIN_RUNTIME_API || !injection->forked))
    return;
  const auto& data = *static_cast<const CUpti_CallbackData*>(details);
  const int programs_errno = errno;
  if (data.callbackSite == CUPTI_API_ENTER) {
    if (++call_depth == 1) on_enter(domain, call, data);
  } else if (call_depth > 0) {  // the cuInit that loaded this library was entered unseen
    if (call_depth == 1) on_leave(data);
    --call_depth;
  }
  errno = programs_errno;
}

void imitate_batching() {
  // The supervisor ends every experiment, so the limit is only a last resort.
  constexpr Seconds longest_hold = std::chrono::hours(1);
  injection->batch =
      new Batch(driver_function, longest_hold, [release = injection->folder + "/" + release_name] {
        return access(release.c_str(), F_OK) == 0;
      });
  std::atexit([] {
    if (injection->batch != nullptr) injection->batch->flush();
  });
}

void inject() {
  const std::string folder = variable_or_empty(folder_variable);
  if (folder.empty() || injection != nullptr) return;
  injection = new Injection{.folder = folder};
  TraceWriter* writer = new_writer();
  if (writer == nullptr) return;
  injection->writer = writer;
  if (variable_or_empty(batching_variable) == "1") imitate_batching();
  const Subscription subscription = subscribe(on_callback);
  writer->open(subscription, injection->batch != nullptr && subscription.tracing == Tracing::on);
  pthread_atfork(nullptr, nullptr, after_fork_in_child);
}

}  // namespace
}  // namespace headway::tracer

/// Reports success whatever happens, so that the program runs on. The buffer says what went wrong.
extern "C" [[gnu::visibility("default")]] int
InitializeInjection() {  // NOLINT(readability-identifier-naming)
  try {
    headway::tracer::inject();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the buffer stays unreadable, which is
                                     // reported
  }
  return 1;
}
