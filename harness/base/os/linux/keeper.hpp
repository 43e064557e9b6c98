#pragma once

#include "harness/base/os/command.hpp"

namespace headway::os {

/// Splits a freshly forked process in two, and returns only in the half that goes on to exec the command.
///
/// The other half is the keeper. It adopts every orphan of the command, so that setsid and double forks hide
/// nothing from it, and kills them all when the command ends or when the far end of the socket `line` closes.
/// That also happens when the supervisor dies of SIGKILL. It sends the command's wait status down `line`, and
/// exits once the last process is gone. If their lifetime is their own, it adopts and kills nobody.
///
/// With shared streams, both halves stay in the supervisor's process group. Each byte from `line` is then a
/// signal that the supervisor got. The keeper passes it on unless it got the same itself, since that one was
/// sent to the whole group.
///
/// Returns false, with errno set, if it cannot split.
bool split_off_keeper(int line, Streams streams, Lifetime lifetime);

}  // namespace headway::os
