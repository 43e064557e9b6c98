#pragma once

#include "harness/tool/diagnose/situation.hpp"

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

struct ProcessReport {
  std::uint32_t id = 0;
  std::string program;
  std::vector<ThreadReport> threads;
  std::vector<StreamReport> streams;
};

struct Diagnosis {
  bool stalled = false;
  std::vector<ProcessReport> processes;  ///< None for a program that succeeded.
  std::vector<Finding> findings;
  std::vector<std::string> notes;
};

Diagnosis diagnose(const Trace& trace);

Fate fate_of(const Trace& trace, const Diagnosis& diagnosis);

/// For a terminal, with the program's own names made printable.
std::string to_prose(const Trace& trace, const Diagnosis& diagnosis);

}  // namespace headway::diagnosis
