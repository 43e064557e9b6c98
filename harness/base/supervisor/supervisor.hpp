#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "harness/base/os/command.hpp"
#include "harness/base/support/time.hpp"

namespace headway {

enum class Ending : std::uint8_t { by_itself, timed_out, interrupted };

struct Limits {
  Seconds timeout{};
  /// How long killed processes get to disappear. One that holds a GPU context takes a tenth of a second.
  Seconds abandon_after{5};
  /// False for a short command that is still needed once the user has interrupted.
  bool heeds_interrupts = true;
};

/// Takes a piece of the child's standard output. A span that it returns becomes the time left to the child.
using Listener = std::function<std::optional<Seconds>(std::string_view)>;

/// Called every 20 ms or sooner while the child runs, and last of all when it has ended or is to be stopped.
using Ticker = std::function<void()>;

/// Called if the child is about to be killed. It gets the span returned to end by itself, which does not
/// change how it is said to have ended.
using LastCall = std::function<Seconds(Ending)>;

struct Execution {
  Ending ending = Ending::by_itself;
  std::optional<Exit> exit;  ///< Set if it ended by itself.
  bool abandoned = false;    ///< Some process would not die, and has been left behind.
  Seconds seconds{};
  std::string output;  ///< Its head and tail: standard error, and without a listener standard output too.
};

/// Runs a command until it exits, its time is up or the user interrupts, then kills all that it started.
/// Returns within `abandon_after` of that, whatever the child does. Throws InputError if it cannot start.
Execution supervise(const Command& command, const Limits& limits, const Listener& listener = {},
                    const Ticker& ticker = {}, const LastCall& last_call = {});

}  // namespace headway
