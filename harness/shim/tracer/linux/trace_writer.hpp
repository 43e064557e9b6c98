#pragma once

#include <pthread.h>

#include "harness/shim/tracer/linux/lookups.hpp"
#include "harness/shim/tracer/linux/stacks.hpp"
#include "harness/shim/tracer/linux/subscription.hpp"

namespace headway::tracer {

/// What a thread knows of itself. It has no destructor, since CUDA calls go on after those have run.
struct ThreadState {
  std::uint32_t id = 0;
  ThreadSlot* slot = nullptr;  ///< Null if there were too many threads.
  Arguments arguments;
  Entry call;
  Entry polling;  ///< `began` is zero unless the thread is polling.
  StreamSlot* stream_slot = nullptr;

  [[nodiscard]] bool in_call() const { return call.began != 0 && call.ended == 0; }
};

/// Writes one process's buffer. Past construction it takes no lock that a CUDA call could hold.
class TraceWriter {
 public:
  TraceWriter(TraceBuffer& buffer, const Lookups& lookups, std::uint32_t forked_from);

  /// Makes the buffer readable.
  void open(const Subscription& subscription, bool imitates_batching);

  void enter(ThreadState& thread, const Arguments& arguments, const CUpti_CallbackData& data);
  void leave(ThreadState& thread, CallResult result);

  void enter_host_function(ThreadState& thread, const void* function);
  static void leave_host_function(ThreadState& thread);

 private:
  struct Stream {
    std::atomic<std::uint32_t> number;
    std::atomic<std::uint32_t> context;
    std::atomic<StreamKind> kind;
  };

  void admit(ThreadState& thread);
  void name_stream(ThreadState& thread, CUstream handle);
  void create_stream(const ThreadState& thread);
  void name_kernel(ThreadState& thread, const char* symbol);
  void classify_copy(ThreadState& thread) const;
  void finish_launch(ThreadState& thread);
  void keep(ThreadState& thread);

  TraceBuffer& buffer_;
  const Lookups& lookups_;
  Texts texts_;
  Stacks stacks_;
  pthread_key_t slot_key_{};
  Table<Stream, most_streams> streams_;
  Table<std::atomic<bool>, 16384> launched_;
  Table<std::atomic<std::uint32_t>, 16384> residency_;  ///< One more than the blocks that fit.
  std::atomic<std::uint32_t> streams_created_ = 0;
  std::atomic<int> captures_ = 0;
  std::atomic<bool> failed_ = false;
};

}  // namespace headway::tracer
