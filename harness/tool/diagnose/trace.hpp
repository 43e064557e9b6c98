#pragma once

#include <optional>

#include "harness/model/traced_call.hpp"
#include "harness/tool/diagnose/finding.hpp"

// What a program was seen to do. Times count from its start.
namespace headway::diagnosis {

/// A trace's paths are Linux's wherever it is read, so this is no job for std::filesystem.
inline std::string_view last_part_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

struct Frame {
  std::string module;
  std::uint32_t offset = 0;
  std::string function;  ///< This and the rest are empty where there are no symbols.
  std::string file;
  int line = 0;
};

/// Innermost first, without the driver's own frames.
using Stack = std::vector<Frame>;

struct Call {
  std::string name;
  Operation operation = Operation::other;
  std::uint32_t thread = 0;
  Seconds began{};
  std::optional<Seconds> ended;
  CallResult result = CallResult::success;
  StreamId stream;  ///< Its context is set even where the call has no stream.
  std::uint64_t event = 0;
  /// These three count from 1 into the process's tables. `function` is a host function, as a stack of one.
  std::size_t kernel = 0;
  std::size_t stack = 0;
  std::size_t function = 0;
  bool first_launch = false;
  std::uint64_t blocks = 0;
  std::uint32_t resident_blocks = 0;  ///< How many fit on the GPU at once; zero if not known.
  Pageable pageable = Pageable::neither;
};

struct Thread {
  std::uint32_t id = 0;
  std::string name;
  std::optional<Call> latest;
  std::optional<Call> polling;  ///< From the first to the last of a run of queries that were not ready.
  std::optional<Call> host_function;
};

struct Process {
  std::uint32_t id = 0;
  std::string program;
  Tracing tracing = Tracing::on;
  std::string problem;
  std::uint32_t forked_from = 0;  ///< Set if it was forked, with no exec, after that process started CUDA.
  Environment environment;        ///< The variables that bear on ordering.
  bool imitates_batching = false;
  std::optional<Seconds> ended;  ///< Set if it was gone before the program as a whole.

  std::vector<std::string> kernels;
  std::vector<Stack> stacks;
  std::vector<Thread> threads;
  std::vector<Call> calls;  ///< In the order in which they returned.
  std::uint64_t forgotten_calls = 0;
  std::optional<Call> failure;  ///< The first call to report a sticky error.
};

enum class ProgramState : std::uint8_t { running, exited, timed_out, interrupted };

constexpr auto names_of(ProgramState /*tag*/) {
  return std::to_array<std::string_view>({"running", "exited", "timed_out", "interrupted"});
}

struct Trace {
  ProgramState state = ProgramState::running;
  Exit exit;            ///< Only if it exited.
  Seconds seconds{};    ///< When the processes were looked at.
  Seconds patience{1};  ///< A shorter wait is no stall.
  bool platform_batches = false;
  std::string untraced;  ///< Why no tracer was injected, if none was.
  std::vector<Process> processes;
  std::vector<Experiment> experiments;

  [[nodiscard]] bool succeeded() const { return state == ProgramState::exited && exit.code == 0; }
};

}  // namespace headway::diagnosis
