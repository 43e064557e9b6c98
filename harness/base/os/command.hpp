#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "harness/base/os/environment.hpp"

namespace headway {

/// Where a command's standard streams lead.
enum class Streams : std::uint8_t {
  captured,           ///< Its input is empty, and its output goes to the supervisor.
  shared,             ///< They are this process's own, and it shares the terminal's Ctrl-C too.
  shared_but_output,  ///< The same, but its standard output goes to standard error.
};

struct Command {
  std::filesystem::path program;  ///< A bare name is looked up on PATH.
  std::vector<std::string> arguments;
  Environment environment;  ///< Laid over this process's own.
  Streams streams = Streams::captured;
};

/// How a process ended.
struct Exit {
  std::int64_t code = 0;  ///< After a signal, 128 plus its number, as in a shell.
  std::string crash;      ///< Names the signal or exception, if one ended it.
};

}  // namespace headway
