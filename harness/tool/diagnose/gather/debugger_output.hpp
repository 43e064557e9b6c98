#pragma once

#include <array>

#include "harness/tool/diagnose/trace.hpp"

// What cuda-gdb prints, as data.
namespace headway::diagnosis::gdb {

using Address = std::uint64_t;
using Coordinates = std::array<std::uint64_t, 3>;

/// The threads of a kernel that are at one instruction.
struct Stop {
  std::uint64_t threads = 0;
  Frame place;          ///< Of the innermost inlined function.
  Coordinates block{};  ///< These two name one of the threads.
  Coordinates thread{};
};

struct Kernel {
  std::uint64_t number = 0;  ///< Holds only while the debugger stays attached.
  std::string name;
  Coordinates grid{};
  bool has_every_multiprocessor = false;
  std::uint64_t multiprocessors = 0;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> resident;  ///< Runs of blocks, by first and last.
  std::map<Address, Stop> stops;
};

struct Instruction {
  std::string text;
  std::string file;
  int line = 0;
  bool is_own =
      false;  ///< It seems to be of its function's own body, and of no inlined helper, which stands above.
};

struct Backtrace {
  Stack frames;
  std::size_t inlined = 0;  ///< How many of the innermost frames are inlined into the next.
};

struct HostThread {
  std::uint32_t id = 0;
  std::string name;
  Stack frames;
};

/// All that one attachment showed.
struct Session {
  bool saw_gpu = false;
  /// By device and grid, which name one launch for as long as the process lives.
  std::map<std::pair<std::uint64_t, std::uint64_t>, Kernel> kernels;
  std::map<Address, Backtrace>
      backtraces;  ///< Of the thread that was at that address in the earlier session.
  std::map<Address, Instruction> code;
  std::vector<HostThread> host_threads;
};

/// Each command's output follows a line that names its section: @devices, @kernels, @blocks, @threads,
/// "@backtrace ADDRESS", @code or @host.
Session read_session(std::string_view output);

}  // namespace headway::diagnosis::gdb
