#pragma once

#include "harness/tool/diagnose/first_error.hpp"
#include "harness/tool/diagnose/head_report.hpp"
#include "harness/tool/diagnose/ranks.hpp"

namespace headway::diagnosis {

struct ThreadReport {
  std::uint32_t id = 0;
  std::string name;
  Activity activity = Activity::outside;
  bool stuck = false;
  Seconds lasted{};
  std::string summary;
  /// For a thread outside CUDA, these are of its last call.
  std::string call;
  std::string runtime_call;
  std::string kernel;
  std::string stream;
  Stack callers;
  Stack python;  ///< The user's own frames first.
};

/// Submissions in a row that differ in nothing.
struct WorkReport {
  std::string what;
  std::string kernel;
  std::size_t count = 1;
  std::optional<Frame> caller;
  std::vector<std::string> waits_for;  ///< Other streams.
};

struct StreamReport {
  std::string name;
  std::size_t unfinished = 0;
  std::vector<WorkReport> oldest;
  std::vector<WorkReport> newest;    ///< The last of those that `oldest` leaves out.
  std::vector<std::string> kernels;  ///< All of them, once each.
};

/// A kernel that a debugger or the progress markers showed on the GPU.
struct RunningReport {
  std::string name;
  Motion motion = Motion::unseen;
  const RunningKernel* seen = nullptr;  ///< Null if it was the markers.
};

struct ProcessReport {
  std::uint32_t id = 0;
  std::string program;
  std::vector<ThreadReport> threads;
  std::vector<StreamReport> streams;
  std::vector<HeadReport> heads;
  std::vector<RunningReport> running;
  std::optional<int> rank;
  bool stalled = false;
  bool needless = false;  ///< It has exited, or an earlier rank stands in the same way.
};

/// It points into its trace.
struct Diagnosis {
  bool stalled = false;
  std::vector<ProcessReport> processes;  ///< None for a program that succeeded.
  std::vector<Finding> findings;
  std::vector<std::string> notes;
  Ranks ranks;
  std::optional<ErrorReport> first_error;
};

Diagnosis diagnose(const Trace& trace);

Fate fate_of(const Trace& trace, const Diagnosis& diagnosis);

enum class Detail : std::uint8_t { all, only_news };

/// For a terminal, with the program's own names made printable. `only_news` leaves out a stall that has been
/// reported already.
std::string to_prose(const Trace& trace, const Diagnosis& diagnosis, Detail detail = Detail::all);

/// The traces of several hosts as one.
Trace joined(std::vector<Trace> traces);

}  // namespace headway::diagnosis
