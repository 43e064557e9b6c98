#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "harness/base/os/environment.hpp"

namespace headway {

/// Where a command's standard streams lead.
enum class Streams : std::uint8_t {
  captured,            ///< Its input is empty, and its output goes to the supervisor.
  captured_but_input,  ///< The same, but its input is this process's own, which must be no terminal.
  shared,              ///< They are this process's own, and it gets this process's signals too.
  shared_but_output,   ///< The same, but its standard output goes to standard error.
};

constexpr bool are_shared(Streams streams) { return streams >= Streams::shared; }

/// What becomes of a command, and of all that it started, once its supervisor is done with it or dies.
enum class Lifetime : std::uint8_t {
  bound,         ///< They are killed.
  bound_gently,  ///< The command is asked to end first, so that a debugger can let go of its process.
  own,           ///< They are left alone.
};

struct Command {
  std::filesystem::path program;  ///< A bare name is looked up on PATH.
  std::vector<std::string> arguments;
  Environment environment;  ///< Laid over this process's own.
  Streams streams = Streams::captured;
  Lifetime lifetime = Lifetime::bound;
};

/// How a process ended.
struct Exit {
  std::int64_t code = 0;  ///< After a signal, 128 plus its number, as in a shell.
  std::string crash;      ///< Names the signal or exception, if one ended it.
};

}  // namespace headway
