#include "harness/shim/tracer/linux/trace_writer.hpp"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <utility>

#include "harness/shim/tracer/linux/process.hpp"

namespace headway::tracer {
namespace {

Nanoseconds steady_now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Read here, since many programs set these for themselves.
std::string cuda_settings() {
  std::string lines;
  for (const char* name : {"CUDA_LAUNCH_BLOCKING", "CUDA_MODULE_LOADING", "CUDA_DEVICE_MAX_CONNECTIONS",
                           "CUDA_SCALE_LAUNCH_QUEUES"}) {
    if (const std::string value = variable_or_empty(name); !value.empty())
      lines.append(name).append("=").append(value).append("\n");
  }
  return lines;
}

void release_slot(void* held) {
  ThreadState& thread = *static_cast<ThreadState*>(held);
  if (ThreadSlot* slot = std::exchange(thread.slot, nullptr)) {
    for (SealedEntry* entry : {&slot->latest, &slot->polling, &slot->host_function}) entry->clear();
    std::atomic_ref(slot->id).store(0);
  }
}

/// A default stream's handle means another stream in each context, or in each thread.
std::uint64_t stream_key(CUstream handle, std::uint32_t context = 0, std::uint32_t thread = 0) {
  return mix(mix(mix(1, bits_of(handle)), context), thread);
}

std::uint64_t kernel_key(const ThreadState& thread) {
  // A handle can be reused after an unload, and a name can be in two modules.
  return mix(mix(thread.call.context, bits_of(thread.arguments.launch.function)),
             static_cast<std::uint64_t>(thread.call.kernel));
}

/// A thread polls from a query that is not ready until that one succeeds, or the thread submits or awaits
/// work. Returns whether the call adds nothing to that.
bool follow_polling(ThreadState& thread) {
  const Entry& call = thread.call;
  Entry& polling = thread.polling;
  const bool was_polling = polling.began != 0;
  const bool same_target = was_polling && call.stream == polling.stream && call.event == polling.event;
  if (queries(call.operation) && call.result == CallResult::not_ready) {
    // A program that has lost interest in one event may have turned to another.
    constexpr Nanoseconds forgotten_after = 1'000'000'000;
    if (!was_polling || (!same_target && call.began - polling.ended > forgotten_after)) polling = call;
    if (same_target) polling.ended = call.ended;
    if (thread.slot != nullptr) thread.slot->polling.store(polling);
    return same_target;
  }
  const bool over = queries(call.operation) ? same_target : submits(call.operation) || awaits(call.operation);
  if (was_polling && over) {
    polling = {};
    if (thread.slot != nullptr) thread.slot->polling.clear();
  }
  return false;
}

}  // namespace

TraceWriter::TraceWriter(TraceBuffer& buffer, const Lookups& lookups, std::uint32_t forked_from)
    : buffer_(buffer),
      lookups_(lookups),
      texts_(buffer),
      stacks_(buffer, texts_, texts_.intern(own_executable())) {
  pthread_key_create(&slot_key_, release_slot);
  buffer.header.forked_from = forked_from;
  buffer.header.program = texts_.intern(own_executable());
  buffer.header.environment = texts_.intern(cuda_settings());
}

void TraceWriter::open(const Subscription& subscription, bool imitates_batching) {
  Header& header = buffer_.header;
  header.tracing = subscription.tracing;
  header.problem = texts_.intern(subscription.problem);
  header.imitates_batching = imitates_batching ? 1 : 0;
  header.last_submission = steady_now();
  std::atomic_ref(header.format).store(Header::this_format);
}

void TraceWriter::enter(ThreadState& thread, const Arguments& arguments, const CUpti_CallbackData& data) {
  admit(thread);
  thread.arguments = arguments;
  thread.stream_slot = nullptr;
  Entry& call = thread.call;
  call = {.began = steady_now(),
          .event = bits_of(arguments.event),
          .thread = thread.id,
          .context = data.context == nullptr ? 0 : data.contextUid,
          .name = texts_.intern(data.functionName == nullptr ? "" : data.functionName),
          .operation = arguments.operation};
  if (arguments.stream) name_stream(thread, *arguments.stream);
  // Elsewhere than in a launch, the symbol may be a wild pointer.
  if (call.operation == Operation::launch) name_kernel(thread, data.symbolName);
  if (arguments.host_function != nullptr)
    call.function = stacks_.of_function(reinterpret_cast<const void*>(*arguments.host_function));
  if (arguments.callback != nullptr)
    call.function = stacks_.of_function(reinterpret_cast<const void*>(*arguments.callback));
  call.stack =
      stacks_.here(mix(static_cast<std::uint64_t>(call.name), static_cast<std::uint64_t>(call.kernel)));
  if (thread.slot != nullptr) thread.slot->latest.store(call);

  // The driver is asked only now, so that if it keeps the thread waiting, the buffer shows in which call.
  if (submits(call.operation) && captures_ > 0 && lookups_.is_capturing(*arguments.stream)) {
    call.operation = Operation::other;
  } else if (call.operation == Operation::copy || call.operation == Operation::blocking_copy) {
    classify_copy(thread);
  } else {
    return;
  }
  if (thread.slot != nullptr) thread.slot->latest.store(call);
}

void TraceWriter::leave(ThreadState& thread, CallResult result) {
  Entry& call = thread.call;
  call.ended = steady_now();
  call.result = result;
  if (result == CallResult::success) {
    if (call.operation == Operation::launch) finish_launch(thread);
    if (thread.arguments.new_stream != nullptr) create_stream(thread);
    // Counting too many captures only costs look-ups.
    if (thread.arguments.capture == Capture::begins) ++captures_;
    if (thread.arguments.capture == Capture::ends) --captures_;
  } else if (is_sticky(result) && !failed_.exchange(true)) {
    buffer_.header.failure.store(call);
  }
  // Libraries ask for a kernel's attributes dozens of times a launch, which matters only if it blocks.
  const bool routine = call.operation == Operation::load && result == CallResult::success;
  if (!routine && !follow_polling(thread)) keep(thread);
  if (thread.slot != nullptr) thread.slot->latest.store(call);
}

void TraceWriter::enter_host_function(ThreadState& thread, const void* function) {
  admit(thread);
  if (thread.slot == nullptr) return;
  thread.slot->host_function.store({.began = steady_now(),
                                    .thread = thread.id,
                                    .function = stacks_.of_function(function),
                                    .operation = Operation::host_function});
}

void TraceWriter::leave_host_function(ThreadState& thread) {
  if (thread.slot != nullptr) thread.slot->host_function.clear();
}

void TraceWriter::admit(ThreadState& thread) {
  if (thread.id != 0) return;
  thread.id = static_cast<std::uint32_t>(syscall(SYS_gettid));
  for (ThreadSlot& slot : buffer_.threads) {
    if (std::uint32_t vacant = 0; !std::atomic_ref(slot.id).compare_exchange_strong(vacant, thread.id))
      continue;
    std::array<char, 17> name{};
    prctl(PR_GET_NAME, name.data());
    slot.name = texts_.intern(name.data());
    thread.slot = &slot;
    pthread_setspecific(slot_key_, &thread);
    return;
  }
}

void TraceWriter::name_stream(ThreadState& thread, CUstream handle) {
  Entry& call = thread.call;
  std::uint64_t key = stream_key(handle);
  if (handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD) {
    call.stream_kind = handle == CU_STREAM_LEGACY ? StreamKind::legacy : StreamKind::per_thread;
    call.stream = handle == CU_STREAM_LEGACY ? 0 : thread.id;
    key = stream_key(handle, call.context, call.stream);
  }
  Stream* stream = streams_.find(key);
  if (stream == nullptr) return;
  thread.stream_slot = &buffer_.streams[streams_.index_of(*stream)];
  if (call.stream_kind != StreamKind::none) return;

  // Of a stream whose making was not seen, assume the kind that implies no order.
  if (stream->number == 0) {
    stream->context = call.context;
    stream->kind = StreamKind::non_blocking;
    stream->number = ++streams_created_;
  }
  call.stream = stream->number;
  call.stream_kind = stream->kind;
  call.context = stream->context;
}

void TraceWriter::create_stream(const ThreadState& thread) {
  Stream* stream = streams_.find(stream_key(*thread.arguments.new_stream));
  if (stream == nullptr) return;
  const bool non_blocking = (thread.arguments.new_stream_flags & CU_STREAM_NON_BLOCKING) != 0;
  stream->context = thread.call.context;
  stream->kind = non_blocking ? StreamKind::non_blocking : StreamKind::blocking;
  stream->number = ++streams_created_;
  // The handle may have been another stream's, whose work must not outlast the sync that ended it.
  buffer_.streams[streams_.index_of(*stream)].last_work.clear();
}

void TraceWriter::name_kernel(ThreadState& thread, const char* symbol) {
  Entry& call = thread.call;
  call.kernel = texts_.intern(symbol == nullptr ? "" : symbol);
  call.blocks = thread.arguments.launch.blocks;
  const std::atomic<bool>* launched = launched_.find(kernel_key(thread));
  call.first_launch = launched != nullptr && !*launched ? 1 : 0;
}

void TraceWriter::classify_copy(ThreadState& thread) const {
  Entry& call = thread.call;
  const Memory source = lookups_.memory_at(thread.arguments.source);
  const Memory destination = lookups_.memory_at(thread.arguments.destination);
  if (source == Memory::pageable) call.pageable = Pageable::source;
  if (destination == Memory::pageable) call.pageable = Pageable::destination;
  if (source == Memory::device && destination == Memory::device) call.operation = Operation::copy;
}

void TraceWriter::finish_launch(ThreadState& thread) {
  const Launch& launch = thread.arguments.launch;
  const std::uint64_t kernel = kernel_key(thread);
  if (thread.call.first_launch != 0) *launched_.find(kernel) = true;
  if (launch.blocks < 2) return;
  std::atomic<std::uint32_t>* fit = residency_.find(mix(mix(kernel, launch.threads), launch.shared_bytes));
  if (fit == nullptr) return;
  if (*fit == 0) *fit = lookups_.resident_blocks(launch) + 1;
  thread.call.resident_blocks = *fit - 1;
}

void TraceWriter::keep(ThreadState& thread) {
  Entry& call = thread.call;
  call.sequence = std::atomic_ref(buffer_.header.calls).fetch_add(1, std::memory_order_relaxed);
  buffer_.ring[call.sequence % buffer_.ring.size()].store(call);
  if (call.result != CallResult::success) return;

  if (submits(call.operation))
    std::atomic_ref(buffer_.header.last_submission).store(call.ended, std::memory_order_relaxed);
  if (call.operation == Operation::device_sync || call.operation == Operation::teardown) {
    if (const Stream* legacy = streams_.find(stream_key(CU_STREAM_LEGACY, call.context)))
      buffer_.streams[streams_.index_of(*legacy)].last_device_sync.store(call);
  } else if (thread.stream_slot != nullptr) {
    if (awaits(call.operation)) {
      thread.stream_slot->last_sync.store(call);
    } else if (can_hold(call.operation)) {
      thread.stream_slot->last_work.store(call);
    }
  }
}

}  // namespace headway::tracer
