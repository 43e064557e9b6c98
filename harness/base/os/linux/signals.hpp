#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>

namespace headway::os {

/// The signals that a caller may send to this process and mean for the program that it stands in front of.
inline constexpr std::array relayed_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};

/// Those that this process catches go on to `keeper` from now on. Zero ends that.
void relay_signals_to(pid_t keeper);

}  // namespace headway::os
