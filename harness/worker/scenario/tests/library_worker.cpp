// One small scenario for each question that the scenario library can ask, to be run on the fake of CUDA.

#include "harness/base/os/os.hpp"
#include "harness/testing/fake_cuda/fake_cuda.hpp"
#include "harness/worker/scenario/scenario.hpp"

namespace headway {
namespace {

bool declare_on_fake(const char* name, void (*body)(const Stream&)) {
  return declare(Kind::guarantee, std::string("library.") + name, "", {}, [body] {
    fake_cuda::behave(
        parse_enum<fake_cuda::Behaviour>(os::environment_variable("FAKE_CUDA").value()).value());
    body(Stream());
  });
}

#define ON_FAKE(name)                                                                      \
  void library_##name(const Stream& stream);                                               \
  [[maybe_unused]] const bool name##_is_declared = declare_on_fake(#name, library_##name); \
  void library_##name([[maybe_unused]] const Stream& stream)

/// Leaves a wait that has run out of time, as if the machine had stood still for seconds.
void expire_a_wait() {
  const Stream other;
  other.launch(kernels::wait_for_flag, separate_deadline(1ms), Flag(), Flag());
  other.finish();
}

ON_FAKE(marker) { EXPECT_TRUE(Marker(stream).arrives()); }

ON_FAKE(marker_behind_work) {
  stream.launch(kernels::work_for, deadline(), nanoseconds(300ms), Flag());
  EXPECT_TRUE(Marker(stream).arrives());
}

ON_FAKE(orders) {
  const Gate gate(stream);
  EXPECT_TRUE(gate.orders(Marker(stream)));
}

ON_FAKE(orders_unrelated) {
  const Gate gate(stream);
  const Stream other;
  EXPECT_TRUE(gate.orders(Marker(other)));
}

ON_FAKE(orders_through_event) {
  const Gate gate(stream);
  const Stream other;
  const Event event;
  event.record(stream);
  other.wait(event);
  EXPECT_TRUE(gate.orders(Marker(other)));
}

ON_FAKE(holds_back) {
  const Gate gate(stream);
  const Marker marker(stream);
  EXPECT_TRUE(gate.holds_back(marker));
  EXPECT_TRUE(gate.shut());
  EXPECT_FALSE(marker.has_run());
}

ON_FAKE(holds_back_too_late) {
  const Gate gate(stream);
  const Marker marker(stream);
  stream.finish();  // only the deadline opens the gate
  EXPECT_TRUE(gate.holds_back(marker));
}

ON_FAKE(holds_back_after_rescue) {
  const Gate gate(stream);
  rescue();
  stream.finish();
  EXPECT_TRUE(gate.holds_back(Marker(stream, Flag())));
}

ON_FAKE(holds_back_spoiled) {
  expire_a_wait();
  const Gate gate(stream);
  const Stream other;
  EXPECT_TRUE(gate.holds_back(Marker(other)));
}

ON_FAKE(opened_gate_outlives_deadline) {
  const Gate gate(stream);
  EXPECT_TRUE(gate.orders(Marker(stream)));
  std::this_thread::sleep_for(std::chrono::nanoseconds(deadline().budget) + patience());
}

ON_FAKE(blocks_for_ever) {
  const Gate gate(stream);
  EXPECT_TRUE(gate.blocks("the sleep", [] { std::this_thread::sleep_for(1min); }));
}

ON_FAKE(poll_by_late_host) {
  int looks = 0;
  EXPECT_TRUE(poll_until([&] { return ++looks == 5; }, {stream}, 0s));
}

ON_FAKE(must_happen_after_work) {
  const Flag done;
  stream.launch(kernels::work_for, separate_deadline(1min), nanoseconds(2 * patience()), done);
  must_happen_unaided("the work", [&] { return done.value() != 0; }, {stream}, 4 * patience());
}

ON_FAKE(fault_of_slow_work) {
  stream.launch(kernels::work_for, deadline(), nanoseconds(100ms), Flag());
  EXPECT_EQ(fault_of(stream, cudaSuccess), cudaSuccess);
}

ON_FAKE(blocks) {
  const Gate gate(stream);
  EXPECT_TRUE(gate.blocks("the sync", [&] { CUDA_CHECK(cudaStreamSynchronize(stream)); }));
}

ON_FAKE(blocks_when_open) {
  const Gate gate(stream);
  gate.open();
  EXPECT_TRUE(gate.blocks("the sync", [&] { CUDA_CHECK(cudaStreamSynchronize(stream)); }));
}

ON_FAKE(must_finish) {
  const Marker marker(stream);
  must_finish("the kernel", stream);
  EXPECT_TRUE(marker.has_run());
}

ON_FAKE(must_finish_in_time) {
  const Flag flag;
  const Stream other;
  const Waiter waiter(stream, flag);
  other.launch(kernels::store, flag, 1U);
  must_finish_in_time("the handshake", stream);
  EXPECT_TRUE(waiter.released());
}

ON_FAKE(must_return) {
  const Flag flag;
  must_return("the launch", [&] { const Waiter waiter(stream, flag); });
  flag.set();
}

ON_FAKE(must_return_slowly) {
  const Marker marker(stream);
  must_return("the sleep", [] { std::this_thread::sleep_for(3 * patience()); });
}

ON_FAKE(must_return_spoiled) {
  expire_a_wait();
  must_return("the query", [&] { stream.flush(); });
  measure("went on", 1, "");
}

ON_FAKE(must_happen) {
  const Flag flag;
  const Stream other;
  const Waiter waiter(stream, flag);
  other.launch(kernels::store, flag, 1U);
  must_happen("the handshake", [&] { return waiter.released(); }, {stream, other});
}

ON_FAKE(must_happen_spoiled) {
  expire_a_wait();
  must_happen("nothing", [] { return false; }, {stream});
}

ON_FAKE(must_happen_unaided) {
  const Marker marker(stream);
  must_happen_unaided("the kernel", [&] { return marker.has_run(); }, {stream});
}

ON_FAKE(call_of_newer_driver) { check(cudaErrorCallRequiresNewerDriver, "a new call"); }

ON_FAKE(code_of_newer_driver) { check(cudaErrorUnsupportedPtxVersion, "a launch"); }

ON_FAKE(fault_of) { EXPECT_EQ(fault_of(stream, cudaSuccess), cudaErrorLaunchFailure); }

}  // namespace
}  // namespace headway
