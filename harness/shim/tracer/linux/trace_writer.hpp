#pragma once

#include <pthread.h>

#include "harness/shim/tracer/linux/handles.hpp"
#include "harness/shim/tracer/linux/markers.hpp"
#include "harness/shim/tracer/linux/stacks.hpp"

namespace headway::tracer {

/// What a thread knows of itself. It has no destructor, since CUDA calls go on after those have run.
struct ThreadState {
  std::uint32_t id = 0;
  ThreadSlot* slot = nullptr;  ///< Null if there were too many threads.
  bool in_call = false;
  Entry call;
  Entry polling;  ///< `began` is zero unless the thread is polling.
  std::optional<std::size_t> stream_slot;
  Handles::Kernel* kernel = nullptr;
};

/// Writes one process's buffer. Past construction it takes no lock that a CUDA call could hold.
class TraceWriter {
 public:
  TraceWriter(TraceBuffer& buffer, std::uint32_t forked_from, bool imitates_batching);

  void enter(ThreadState& thread, const EntryPoint& entry, const Arguments& arguments);
  void leave(ThreadState& thread, const Arguments& arguments, CallResult result);

  void enter_host_function(ThreadState& thread, const void* function, const void* argument);
  static void leave_host_function(ThreadState& thread);

  void note_exit(int status);
  /// A process that takes CUDA down while a debugger attaches can crash. This waits for that, but not for
  /// long.
  void await_debugger() const;

 private:
  void admit(ThreadState& thread);
  void classify_copy(const Arguments& arguments, Entry& call);
  void note_success(ThreadState& thread, const Arguments& arguments);
  void note_error(Entry& call);
  void keep(const ThreadState& thread, const SealedEntry& sealed);

  TraceBuffer& buffer_;
  Lookups lookups_;
  Texts texts_;
  Stacks stacks_;
  Handles handles_{texts_, lookups_};
  std::optional<Markers> markers_;
  pthread_key_t slot_key_{};
  std::atomic<Nanoseconds> last_return_ = 0;
  std::atomic<int> captures_ = 0;
  std::atomic<bool> erred_ = false;
  std::atomic<bool> failed_ = false;
};

}  // namespace headway::tracer
