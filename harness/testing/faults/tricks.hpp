#pragma once

#include <cstdint>

#include "harness/base/os/command.hpp"

// What the misbehaving child and its tests need of an OS. linux/ and windows/ each implement it.
namespace headway::tricks {

void ignore_polite_requests_to_end();
void stop_self();
void close_output();
/// Ends this process by an access violation, past any sanitizer.
void crash();
/// As Ctrl-C does.
void interrupt_self();
/// As SIGKILL or TerminateProcess does: nothing gets to clean up.
void kill_self();

/// The new process shares this one's output, and gets as far away from it as the OS allows.
void spawn_detached(const Command& command);
void spawn_and_wait(const Command& command);

/// The most bytes that this process has had resident.
std::uint64_t peak_memory();

}  // namespace headway::tricks
