#pragma once

#include <optional>
#include <string>

namespace headway {

/// Where the CUDA side plugs into the worker, which knows nothing of it.
struct WorkerHooks {
  /// Start-up, outside the scenario's timeout. Runs once its needs are met.
  void (*prepare)() = [] {};
  /// Ends all of the scenario's waits, so that it can unwind.
  void (*release)() = [] {};
  /// Why nothing that the scenario has seen can be trusted, if that is so.
  std::optional<std::string> (*spoiled)() = [] { return std::optional<std::string>(); };
};

/// Called before main, by a file that the build generates from the worker's sources.
bool note_source_digest(const char* digest);

/// `--list` prints the declared scenarios as JSON, and `--list-digests` the digests of their sources.
/// `--run NAME` runs one as a GoogleTest case, with events on standard output and the rest on standard error.
int worker_main(int argc, char** argv, const WorkerHooks& hooks);

}  // namespace headway
