#pragma once

#include <sys/types.h>

namespace headway::os {

/// Splits a freshly forked process in two, and returns only in the half that goes on to exec the command.
///
/// The other half is the keeper. It adopts every orphan of the command, so that setsid and double forks hide
/// nothing from it, and kills them all when the command ends or when the far end of the socket `line` closes.
/// That also happens when the supervisor dies of SIGKILL. It sends the command's wait status down `line`, and
/// exits once the last process is gone.
///
/// It passes the supervisor's `relayed_signals` on to the command, which joins the process group `group`,
/// or with 0 leads one of its own.
///
/// Returns false, with errno set, if it cannot split.
bool split_off_keeper(int line, pid_t group);

}  // namespace headway::os
