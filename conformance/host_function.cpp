// Host functions in streams.

#include "harness/worker/scenario/graph.hpp"
#include "harness/worker/scenario/scenario.hpp"
#include "kernels/diagnostics.hpp"

namespace headway {
namespace {

/// The function is kept for good, since it may run after the scenario has ended.
void enqueue_function(const Stream& stream, std::function<void()> function) {
  auto* kept = new std::function<void()>(std::move(function));
  const auto call = [](void* data) { (*static_cast<std::function<void()>*>(data))(); };
  CUDA_CHECK(cudaLaunchHostFunc(stream, call, kept));
}

Marker mark_on_host(const Stream& stream) {
  const Flag ran;
  enqueue_function(stream, [ran] { ran.set(); });
  return {stream, ran};
}

Hold hold_on_host(const Stream& stream) {
  return {[&](const Flag& key, const Flag& state) {
    enqueue_function(stream, [key, state] {
      state.set(static_cast<unsigned>(kernels::WaitState::waiting));
      while (key.value() == 0) std::this_thread::sleep_for(100us);
      state.set(static_cast<unsigned>(kernels::WaitState::released));
    });
  }};
}

GUARANTEE(host_function, waits_for_earlier_work,
          "A host function waits for its stream's earlier work, that of joined streams included.",
          {.clauses = {"HOSTFN-1"}}) {
  const Stream joined;
  const Stream stream;
  const Gate gate(joined);
  order(joined, stream);
  EXPECT_TRUE(gate.orders(mark_on_host(stream)));
}

GUARANTEE(host_function, holds_later_work, "Later work in a stream waits until a host function returns.",
          {.clauses = {"HOSTFN-1"}}) {
  const Stream stream;
  const Gate gate(stream, hold_on_host(stream));
  EXPECT_TRUE(gate.orders(Marker(stream)));
}

HAZARD(host_function, two_at_once, "A host function runs while one in another stream is waiting.",
       {.clauses = {"HOSTFN-3"},
        .remedy = "host_function.ordered_by_event",
        .advice = "Never wait inside a host function; express the dependency with an event."}) {
  const Stream held;
  const Stream other;
  const Gate gate(held, hold_on_host(held));
  const Marker marker = mark_on_host(other);
  must_happen("the second host function", [&] { return marker.has_run(); }, {other});
  gate.assume_shut();
}

HAZARD(host_function, cuda_call_inside,
       "A CUDA call inside a host function is refused with cudaErrorNotPermitted.",
       {.clauses = {"HOSTFN-2"},
        .remedy = "host_function.hands_call_to_thread",
        .advice = "Have the host function wake another thread, and make CUDA calls there.",
        .risk = Risk::killed_client,
        .timeout = 3s}) {
  const Stream stream;
  const Flag status;
  enqueue_function(stream, [status] { status.set(cudaStreamQuery(control_stream())); });
  must_finish("the host function", stream);
  EXPECT_EQ(status.value(), cudaErrorNotPermitted);
}

GUARANTEE(host_function, ordered_by_event, "An event orders one stream's host function after another's.",
          {.clauses = {"HOSTFN-1", "EVENT-2"}}) {
  const Stream first;
  const Stream second;
  const Marker earlier = mark_on_host(first);
  order(first, second);
  const Flag saw_earlier;
  enqueue_function(second, [earlier, saw_earlier] { saw_earlier.set(earlier.has_run() ? 1 : 0); });
  EXPECT_TRUE(Marker(second, saw_earlier).arrives());
}

GUARANTEE(host_function, hands_call_to_thread, "A thread that a host function wakes may call CUDA.",
          {.clauses = {"HOSTFN-1"}}) {
  const Stream stream;
  const Marker woken = mark_on_host(stream);
  const PointUnderTest point("the host function", patience());
  while (!woken.has_run()) stream.flush();
  EXPECT_EQ(cudaStreamQuery(control_stream()), cudaSuccess);
}

/// What a cudaStreamAddCallback callback was told.
struct CallbackLog {
  [[nodiscard]] cudaError_t enqueue(const Stream& stream) const {
    const auto callback = [](cudaStream_t, cudaError_t given, void* data) {
      const auto& log = *static_cast<CallbackLog*>(data);
      log.status.set(given);
      log.calls.set(log.calls.value() + 1);
    };
    return cudaStreamAddCallback(stream, callback, new CallbackLog(*this), 0);
  }

  Flag calls;
  Flag status;
};

GUARANTEE(host_function, callback_runs_once,
          "A stream callback runs once, in stream order, and cannot be captured.",
          {.clauses = {"HOSTFN-5"}}) {
  const Stream stream;
  const Gate gate(stream);
  const CallbackLog log;
  check(log.enqueue(stream), "cudaStreamAddCallback");
  EXPECT_TRUE(gate.orders(Marker(stream, log.calls)));

  CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_NE(log.enqueue(stream), cudaSuccess);
  cudaGraph_t graph = nullptr;
  std::ignore = cudaStreamEndCapture(stream, &graph);  // the refusal may have invalidated the capture
  EXPECT_EQ(log.calls.value(), 1U);
  EXPECT_EQ(log.status.value(), cudaSuccess);
}

GUARANTEE(host_function, after_fault,
          "After a device fault a host function is dropped, while a callback runs and gets the error.",
          {.clauses = {"HOSTFN-4", "HOSTFN-5"}, .risk = Risk::gpu_fault}) {
  const Stream stream;
  const Gate gate(stream);
  assume(stream.try_launch({}, kernels::fail_assert) == cudaSuccess, "the launch waited for the fault");
  const Marker function = mark_on_host(stream);
  const CallbackLog log;
  check(log.enqueue(stream), "cudaStreamAddCallback");
  gate.open();
  EXPECT_EQ(fault_of(stream, cudaSuccess), cudaErrorAssert);

  const PointUnderTest point("the callback", patience());
  while (log.calls.value() == 0) std::ignore = cudaStreamSynchronize(stream);
  EXPECT_EQ(log.status.value(), cudaErrorAssert);
  EXPECT_FALSE(function.has_run());
}

/// A host function that needs a lock, as one that calls into an interpreter does.
struct LockingCallback {
  void enqueue(const Stream& stream) const {
    enqueue_function(stream, [*this] {
      const std::scoped_lock lock(*mutex);
      ran.set();
    });
  }

  std::shared_ptr<std::mutex> mutex = std::make_shared<std::mutex>();
  Flag ran;
};

// This deadlock is real, so only a kill ends it. No kernel is running meanwhile.
HAZARD(host_function, lock_held_across_sync,
       "A sync returns although its caller holds a lock that a queued host function needs.",
       {.clauses = {"HOSTFN-3"},
        .reports = {"callback-lock-order"},
        .remedy = "host_function.lock_released_before_sync",
        .advice = "Hold no lock across a CUDA call if a host function takes that lock.",
        .risk = Risk::killed_client}) {
  const Stream stream;
  const LockingCallback callback;
  const std::scoped_lock lock(*callback.mutex);
  const PointUnderTest point("cudaStreamSynchronize, behind a host function that wants the caller's lock",
                             patience(), Rescue::impossible);
  callback.enqueue(stream);
  CUDA_CHECK(cudaStreamSynchronize(stream));
  EXPECT_EQ(callback.ran.value(), 1U);
}

GUARANTEE(host_function, lock_released_before_sync,
          "A sync returns after a queued host function that finds its lock free.",
          {.clauses = {"HOSTFN-1", "STREAM-6"}}) {
  const Stream stream;
  const LockingCallback callback;
  const PointUnderTest point("cudaStreamSynchronize", patience());
  callback.enqueue(stream);
  CUDA_CHECK(cudaStreamSynchronize(stream));
  EXPECT_EQ(callback.ran.value(), 1U);
}

}  // namespace
}  // namespace headway
