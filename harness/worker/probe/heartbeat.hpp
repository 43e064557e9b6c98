#pragma once

#include <chrono>
#include <cstdio>
#include <thread>

namespace headway {

/// Prints a dot many times a second, as a Companion must, until the token stops or nobody reads.
inline void beat(const std::stop_token& stop = {}) {
  while (!stop.stop_requested() && std::fputc('.', stdout) != EOF && std::fflush(stdout) == 0)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

}  // namespace headway
