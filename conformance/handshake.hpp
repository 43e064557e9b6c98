#pragma once

#include "harness/worker/scenario/scenario.hpp"

// A kernel waits for a flag, which one launched later in another stream sets.
namespace headway {

struct Handshake {
  kernels::WaitKernel waiter = kernels::wait_for_flag;
  kernels::Kernel<kernels::Word*, unsigned> setter = kernels::store;
  std::function<void()> between_launches = [] {};
  std::function<void()> after_launches = [] {};
};

inline void shake_hands(const Handshake& plan) {
  const Stream waiting;
  const Stream setting;
  const OnDevice<unsigned> flag;  // as reported
  const Waiter waiter = Waiter::running(waiting, flag.data(), plan.waiter);
  plan.between_launches();
  must_return("the launch of the setter", [&] { setting.launch(plan.setter, flag.data(), 1U); });
  plan.after_launches();
  must_happen("the setter, beside the running waiter", [&] { return setting.idle(); }, {waiting});
  must_happen("the waiter, with its flag set", [&] { return waiter.released(); }, {waiting});
}

inline constexpr const char* use_one_stream =
    "Launch the setter first and in the waiter's stream, or order the two with an event.";

}  // namespace headway
