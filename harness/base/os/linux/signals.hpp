#pragma once

#include <csignal>

namespace headway::os {

/// Whether a caller may send this signal to this process, and mean it for the program behind. Those that stop
/// a job are left out, since they go to its whole group.
bool is_relayed(int signal);

/// The number of each that this process catches goes down a keeper's `line` from now on. -1 ends that.
void relay_signals_to(int line);

/// Call first in main.
void prepare_signals();
/// Ignores and blocks what this process's caller left so. It is safe between fork and exec.
void restore_inherited_signals();

void set_disposition(int signal, void (*handler)(int));

}  // namespace headway::os
