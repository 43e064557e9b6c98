#include <gmock/gmock.h>

#include "harness/tool/diagnose/diagnosis.hpp"
#include "harness/tool/diagnose/phrases.hpp"
#include "harness/tool/diagnose/tests/synthetic_trace.hpp"

namespace headway::diagnosis {
namespace {

using enum Operation;

class Rules : public testing::Test, public SyntheticTrace {
 protected:
  static std::string hazard_in(const Trace& trace) {
    const Diagnosis diagnosis = diagnose(trace);
    return diagnosis.findings.empty() ? "" : diagnosis.findings.at(0).hazard;
  }

  [[nodiscard]] std::string hazard() const { return hazard_in(timed_out()); }

  /// The kernels that are not known to have finished.
  [[nodiscard]] std::string unfinished() const {
    const Backlog backlog(process.calls);
    std::vector<std::string> kernels;
    for (const Work* work : backlog.unfinished()) {
      if (work->call->kernel != 0) kernels.push_back(kernel_of(process, *work->call));
    }
    return join(kernels, " ");
  }
};

TEST_F(Rules, ASyncFinishesItsOwnStreamAndWhatThatWaitedFor) {
  launch("a", apart(1));
  call(record_event, apart(1), 9);
  launch("b", apart(1));
  launch("c", apart(2));
  call(wait_event, apart(3), 9);
  call(record_event, apart(2), 9);
  call(stream_query, apart(3)).result = CallResult::not_ready;
  EXPECT_EQ(unfinished(), "a b c");
  call(stream_sync, apart(3));
  EXPECT_EQ(unfinished(), "b c");
  call(event_query, no_stream, 9);
  EXPECT_EQ(unfinished(), "b");
}

TEST_F(Rules, ABlockingCopyFinishesTheBlockingStreamsAlone) {
  launch("a", blocking(1));
  launch("b", apart(2));
  launch("c", {2, StreamKind::blocking, 3});
  call(blocking_copy, legacy);
  EXPECT_EQ(unfinished(), "b c");
  call(device_sync);
  EXPECT_EQ(unfinished(), "c");
}

TEST_F(Rules, ASyncSaysNothingOfWorkAddedWhileItWaited) {
  launch("a", apart(1));
  const Seconds meanwhile = launch("b", apart(1)).began;
  call(stream_sync, apart(1)).began = meanwhile;
  EXPECT_EQ(unfinished(), "b");
}

TEST_F(Rules, AHiddenWaitNeedsUnfinishedWork) {
  const std::map<Operation, std::string> waits = {{Operation::free, "hidden_wait.free"},
                                                  {free_host, "hidden_wait.free_host"},
                                                  {set_limit, "hidden_wait.set_stack_size"},
                                                  {allocate, "hidden_wait.malloc"},
                                                  {allocate_host, "hidden_wait.host_alloc"},
                                                  {load, "hidden_wait.first_launch"}};
  for (const auto& [operation, expected] : waits) {
    process = {};
    launch("waiter", apart(1));
    block(operation);
    EXPECT_EQ(hazard(), expected);
    call(stream_sync, apart(1));
    EXPECT_EQ(hazard(), "") << expected;
  }
}

TEST_F(Rules, AFirstLaunchIsBlamedOnlyWhereLoadingIsLazy) {
  launch("waiter", apart(1));
  Call& blocked = block(Operation::launch, apart(2));
  EXPECT_EQ(hazard(), "");
  blocked.first_launch = true;
  EXPECT_EQ(hazard(), "handshake.cold_setter");
  blocked.stream = apart(1);
  EXPECT_EQ(hazard(), "hidden_wait.first_launch");
  process.environment["CUDA_MODULE_LOADING"] = "EAGER";
  EXPECT_EQ(hazard(), "");
  process.environment["CUDA_LAUNCH_BLOCKING"] = "1";
  EXPECT_EQ(hazard(), "environment.launch_blocking_waiter");
}

TEST_F(Rules, TheThreadThatBlockedFirstIsBlamed) {
  launch("waiter", apart(1));
  block(stream_sync, apart(1));
  block(Operation::free);
  block(Operation::launch, apart(2)).first_launch = true;
  EXPECT_EQ(hazard(), "hidden_wait.free");
}

TEST_F(Rules, APageableCopyWaitsOnlyForItsOwnStream) {
  launch("waiter", apart(1));
  Call& blocked = block(copy, apart(1));
  EXPECT_EQ(hazard(), "");
  blocked.pageable = Pageable::source;
  EXPECT_EQ(hazard(), "hidden_wait.pageable_upload");
  blocked.pageable = Pageable::destination;
  EXPECT_EQ(hazard(), "hidden_wait.pageable_download");
  blocked.stream = apart(2);
  EXPECT_EQ(hazard(), "");
}

TEST_F(Rules, APageableCopyThatIsAlwaysSyncedIsAnOrdinaryWait) {
  call(copy, legacy).stack = 1;
  call(stream_sync, legacy);
  launch("slow", legacy);
  Call& blocked = block(copy, legacy);
  blocked.pageable = Pageable::destination;
  blocked.stack = 1;
  EXPECT_EQ(hazard(), "");
  blocked.stack = 2;
  EXPECT_EQ(hazard(), "hidden_wait.pageable_download");
}

TEST_F(Rules, ABacklogThatNoQueueCouldHoldNamesNoKernel) {
  for (int count = 0; count < 3000; ++count) launch("step", apart(1));
  block(Operation::launch, apart(1));
  const auto evidence = [&] { return diagnose(timed_out()).findings.at(0).evidence; };
  EXPECT_THAT(evidence(), testing::Not(testing::HasSubstr("kernel step")));
  process.environment["CUDA_SCALE_LAUNCH_QUEUES"] = "4x";
  EXPECT_THAT(evidence(), testing::HasSubstr("kernel step"));
}

TEST_F(Rules, ALongBacklogShowsBothOfItsEnds) {
  for (int count = 1; count <= 20; ++count) launch("k" + std::to_string(count), apart(1));
  block(device_sync);
  const Diagnosis found = diagnose(timed_out());
  EXPECT_THAT(to_prose(timed_out(), found),
              testing::HasSubstr(
                  "kernel k6\n      ... 11 more; --json names all their kernels ...\n      kernel k18\n"));
  EXPECT_EQ(found.processes.at(0).streams.at(0).kernels, process.kernels);
}

TEST_F(Rules, AFullQueueBlocksALaunchAndNotASync) {
  for (int count = 0; count < 1021; ++count) launch("step", apart(1));
  Call& blocked = block(Operation::launch, apart(1));
  EXPECT_EQ(hazard(), "queue.depth");
  blocked.operation = stream_sync;
  EXPECT_EQ(hazard(), "");
}

TEST_F(Rules, StreamsShareAConnectionOnlyIfEnoughAreHeld) {
  launch("waiter", apart(1));
  launch("setter", apart(2));
  block(device_sync);
  process.environment["CUDA_DEVICE_MAX_CONNECTIONS"] = "1";
  EXPECT_EQ(hazard(), "");
  launch("follower", apart(1));
  EXPECT_EQ(hazard(), "queue.connections_1");
  process.environment.clear();
  EXPECT_EQ(hazard(), "");
  for (std::uint32_t turn = 0; turn < 24; ++turn) launch("waiter", apart((turn % 12) + 1));
  EXPECT_EQ(hazard(), "queue.connections_8");
  process.environment["CUDA_DEVICE_MAX_CONNECTIONS"] = "32";
  EXPECT_EQ(hazard(), "");
}

TEST_F(Rules, AValueWaitHoldsItsConnection) {
  call(value_wait, apart(1));
  call(enqueue, apart(2));
  block(stream_sync, apart(1));
  EXPECT_EQ(hazard(), "memory_operation.wait_before_write");
  process.environment["CUDA_DEVICE_MAX_CONNECTIONS"] = "1";
  EXPECT_EQ(hazard(), "memory_operation.wait_before_write_one_connection");
}

TEST_F(Rules, TheLegacyStreamOrdersOnlyBlockingStreams) {
  const auto handshake = [&](StreamId waiter, StreamId setter) {
    process = {};
    launch("waiter", waiter);
    launch("setter", setter);
    block(device_sync);
    return hazard();
  };
  EXPECT_EQ(handshake(blocking(1), legacy), "default_stream.legacy_waits_for_blocking");
  EXPECT_EQ(handshake(legacy, blocking(1)), "default_stream.blocking_waits_for_legacy");
  EXPECT_EQ(handshake(apart(1), legacy), "");
  EXPECT_EQ(handshake(blocking(1), blocking(2)), "");
}

TEST_F(Rules, ABlockingCopyIsLegacyWork) {
  launch("waiter", blocking(1));
  block(blocking_copy, legacy);
  EXPECT_EQ(hazard(), "default_stream.legacy_waits_for_blocking");
  process.calls[0].stream = legacy;
  EXPECT_EQ(hazard(), "");
}

TEST_F(Rules, AHostFunctionThatDoesNotReturn) {
  const Call running = call(host_function, apart(1));
  block(stream_sync, apart(1));
  EXPECT_EQ(hazard(), "host_function.lock_held_across_sync");
  thread().host_function = running;
  EXPECT_EQ(hazard(), "host_function.lock_held_across_sync");
  call(host_function, apart(2));
  EXPECT_EQ(hazard(), "host_function.two_at_once");
  // The driver's thread has run one, and is in none now.
  process.threads.back().host_function.reset();
  EXPECT_EQ(hazard(), "");
}

TEST_F(Rules, ALargeGridIsSuspectOnlyInAProgramThatWasStopped) {
  Call& grid = launch("barrier", legacy);
  grid.resident_blocks = 1056;
  grid.blocks = 1056;
  block(device_sync);
  EXPECT_EQ(hazard(), "");
  grid.blocks = 1057;
  EXPECT_EQ(hazard(), "progress.grid_barrier_one_block_over");
  process.kernels[0] = "void at::native::elementwise_kernel<128>(int)";
  EXPECT_EQ(hazard(), "");
  process.kernels[0] = "void barrier<cub::Sum>(int)";
  EXPECT_EQ(hazard(), "progress.grid_barrier_one_block_over");
  Trace running = timed_out();
  running.state = ProgramState::running;
  EXPECT_EQ(hazard_in(running), "");
  for (const char* kernel : {"a", "b", "c", "d"}) launch(kernel, legacy);
  EXPECT_EQ(hazard(), "");
}

TEST_F(Rules, UnflushedWorkMattersOnlyWhereTheDriverBatches) {
  launch("setter", apart(1));
  EXPECT_EQ(hazard(), "");
  process.imitates_batching = true;
  EXPECT_EQ(hazard(), "submission.launch_then_sleep");
  call(stream_query, apart(1)).result = CallResult::not_ready;
  EXPECT_EQ(hazard(), "");
}

TEST_F(Rules, OnlyAnErrorOrAnExperimentIsProof) {
  launch("waiter", apart(1));
  block(Operation::launch, apart(2)).first_launch = true;
  Trace trace = timed_out();
  const auto certainty = [&] { return diagnose(trace).findings.at(0).certainty; };
  trace.experiments = {{Change::eager_loading, Fate::hangs}, {Change::many_connections, Fate::finishes}};
  EXPECT_EQ(certainty(), Certainty::likely);
  trace.experiments[0].fate = Fate::finishes;
  EXPECT_EQ(certainty(), Certainty::proven);
}

TEST_F(Rules, AWatchdogErrorNamesTheKernelAndAFaultIsANote) {
  launch("slow", legacy);
  process.failure = call(device_sync);
  process.failure->result = CallResult::launch_timeout;
  call(teardown);
  EXPECT_THAT(diagnose(timed_out()).findings.at(0).evidence, testing::HasSubstr("kernel slow"));
  process.failure->result = CallResult{700};
  EXPECT_EQ(hazard(), "");
  EXPECT_THAT(diagnose(timed_out()).notes, testing::ElementsAre(testing::HasSubstr("error 700")));
}

TEST_F(Rules, AnInitializationErrorMeansForkOnlyInAForkedChild) {
  call(allocate).result = CallResult::not_initialized;
  EXPECT_EQ(hazard(), "");
  process.forked_from = 6;
  EXPECT_EQ(hazard(), "process.use_after_fork");
}

TEST_F(Rules, AShortWaitOrAProgramThatSucceedsIsNoStall) {
  launch("waiter", apart(1));
  block(Operation::free);
  Trace trace = timed_out();
  EXPECT_TRUE(diagnose(trace).stalled);
  trace.seconds = Seconds(0.9);
  EXPECT_FALSE(diagnose(trace).stalled);
  EXPECT_EQ(hazard_in(trace), "");
  trace = timed_out();
  trace.state = ProgramState::exited;
  EXPECT_FALSE(diagnose(trace).stalled);
  EXPECT_EQ(hazard_in(trace), "");
}

TEST_F(Rules, WorkThatNobodyAwaitsIsNoHazard) {
  launch("one", blocking(1));
  launch("other", legacy);
  EXPECT_EQ(hazard(), "");
}

TEST_F(Rules, PollingIsAWaitWhileItLasts) {
  launch("waiter", blocking(1));
  launch("setter", legacy);
  Thread& poller = thread();
  poller.latest = poller.polling = call(stream_query, legacy);
  process.calls.pop_back();
  EXPECT_EQ(diagnose(timed_out()).processes.at(0).threads.at(0).activity, Activity::outside);
  poller.polling->ended = Seconds(9.9);
  EXPECT_THAT(diagnose(timed_out()).findings.at(0).evidence, testing::HasSubstr("polling cu_stream_query"));
}

TEST_F(Rules, WhereNothingFitsTheFactsAreShown) {
  for (int count = 0; count < 3; ++count) launch("slow\x1b[2J\nProven cause", apart(1));
  call(record_event, apart(1), 9);
  call(wait_event, apart(2), 9);
  block(stream_sync, apart(2));
  EXPECT_EQ(to_prose(timed_out(), diagnose(timed_out())),
            R"(The program was killed at its timeout, after 10.0 s. It had stalled.

Process 7 (app)
  Thread 1 (app) has been in cu_stream_sync on stream 2 for 10.0 s
  Not known to have finished, oldest first:
    stream 1
      kernel slow\x1b[2J\nProven cause, 3 times
      cu_record_event
    stream 2
      cu_wait_event; waits for stream 1

No known hazard fits. Unfinished work may be slow, or may wait for something that never comes; a
thread outside CUDA is held by something else.
)");
}

TEST_F(Rules, TheCallerIsTheFirstFramePastTheRuntimeAndTheStubs) {
  process.stacks = {{{"app", 1, "libcudart_static_4d8b33"},
                     {"app", 2},
                     {"app", 3, "cudaLaunchKernel"},
                     {"app", 4, "__device_stub__Z6setterPi(int*)", "/tmp/app.stub.c", 14},
                     {"app", 5, "setter(int*)", "/src/app.cu", 3},
                     {"app", 6, "cudaRelease(int*)", "/src/app.cu", 20},
                     {"app", 7, "main", "/src/app.cu", 30}}};
  Call& launched = launch("setter(int*)", legacy);
  launched.stack = 1;
  EXPECT_EQ(phrase(callers_of(process, launched).front()), "cudaRelease at app.cu:20");
  EXPECT_EQ(call_phrase(process, launched), "cudaLaunchKernel (cu_launch)");
}

}  // namespace
}  // namespace headway::diagnosis
