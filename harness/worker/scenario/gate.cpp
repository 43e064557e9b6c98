#include "harness/worker/scenario/gate.hpp"

#include <algorithm>
#include <optional>

#include "harness/worker/scenario/marker_watch.hpp"
#include "harness/worker/scenario/onlooker.hpp"
#include "kernels/values.hpp"

namespace headway {

Seconds settling_time() { return std::max<Seconds>(std::chrono::milliseconds(20), 4 * control_time()); }

Marker::Marker(const Stream& stream, std::string name) : stream_(stream) {
  watch_marker(flag_, std::move(name));
  stream.launch(kernels::store, flag_, 1U);
}

Marker::Marker(const Stream& stream, const Flag& flag) : stream_(stream), flag_(flag) {
  watch_marker(flag_, "marker");
}

testing::AssertionResult Marker::arrives() const {
  must_finish("the marker's stream", Stream::borrowed(stream_));
  if (has_run()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "its stream is idle, and it has not run";
}

Waiter::Waiter(const Stream& stream, const kernels::Word* flag, const kernels::WaitKernel& kernel) {
  watch_waiter(state_, "waiter");
  stream.launch(kernel, deadline(), flag, state_);
}

Waiter Waiter::running(const Stream& stream, const kernels::Word* flag, const kernels::WaitKernel& kernel) {
  std::optional<Waiter> waiter;
  must_return("the launch of the waiter", [&] { waiter.emplace(stream, flag, kernel); });
  assume(poll_until([&] { return waiter->started(); }, {stream}, 4 * patience()), "the waiter did not start");
  return *waiter;
}

Gate::Gate(const Stream& stream)
    : Gate(stream, {[&](const Flag& key, const Flag& state) {
             stream.launch(kernels::wait_for_flag, deadline(), key, state);
           }}) {}

// The alarm is for holds that are not kernels, which the device's deadline cannot end.
Gate::Gate(const Stream& stream, const Hold& hold)
    : open_key_(hold.open_key), last_resort_(std::chrono::nanoseconds(deadline().budget), [this] {
        if (key_.value() != open_key_) *deadline().expired = 1;
        open();
      }) {
  key_.set(hold.shut_key);
  watch_waiter(state_, "gate");
  try {
    Alarm blocked(patience(), [this] { open(); });
    hold.enqueue(key_, state_);
    assume(!blocked.stop(), "the call that enqueues a gate waited for it");
    assume(poll_until([&] { return state() != kernels::WaitState::not_started; }, {stream}, 4 * patience()),
           "the gate did not start");
  } catch (...) {
    open();  // the destructor will not run
    throw;
  }
}

void Gate::assume_shut() const { assume(shut(), "the gate opened by itself"); }

MarkerWatch MarkerWatch::of(const Marker& marker) {
  const Marker control(Stream::borrowed(control_stream()), "control");
  const bool control_ran = poll_until([&] { return marker.has_run() || control.has_run(); },
                                      {marker.stream(), control.stream()}, patience());
  return {poll_until([&] { return marker.has_run(); }, {marker.stream()}, settling_time()), control_ran};
}

void MarkerWatch::assume_control_ran() const {
  assume(control_ran, "an unordered control did not run either while the gate was shut");
}

testing::AssertionResult Gate::holds_back(const Marker& marker) const {
  const MarkerWatch seen = MarkerWatch::of(marker);
  // The key is read after the marker: one that has not turned by now had not turned then.
  assume(key_.value() != open_key_ && !spoiled(), "the gate opened by itself");
  if (seen.marker_ran) return testing::AssertionFailure() << "it ran while the gate was shut";
  assume_shut();
  seen.assume_control_ran();
  return testing::AssertionSuccess();
}

testing::AssertionResult Gate::orders(const Marker& marker) const {
  const testing::AssertionResult held = holds_back(marker);
  open();
  return held ? marker.arrives() : held;
}

testing::AssertionResult Gate::blocks(const std::string& where, const std::function<void()>& call) const {
  const PointUnderTest point(where, patience());
  const Alarm opener(2 * settling_time(), [this] { open(); });
  assume(key_.value() != open_key_ && shut(), "the gate was open before the call");
  call();
  if (shut()) return testing::AssertionFailure() << where << " returned while the gate was shut";
  return testing::AssertionSuccess();
}

}  // namespace headway
