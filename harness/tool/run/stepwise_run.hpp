#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "harness/tool/run/session.hpp"

namespace headway {

struct StepSettings {
  std::filesystem::path folder;
  std::string token;       ///< Tells this ctest run from any other.
  bool allocated = false;  ///< ctest chose the device, and may be using others at the same time.
  SessionSettings session;
};

/// One process's hold on a run that ctest spreads over many: a beginning, a step for each scenario, an end.
/// The processes take turns at the folder. Start with `begin` or `join`.
class StepwiseRun {
 public:
  StepwiseRun(const Suite& suite, const Platforms& platforms, StepSettings settings);

  /// Returns false if the run has begun already: under --repeat, ctest repeats fixtures too.
  bool begin(const RunOptions& options, Shard shard);
  /// Throws InputError if the run has not begun, or cannot go on.
  void join();

  /// The result that it returns merges all attempts so far.
  const Result& attempt(const Scenario& scenario);
  /// What a step was started for stays owed if it has no result. The rest was not selected.
  void end();

  [[nodiscard]] const Run& run() const { return whole_->session.run(); }
  [[nodiscard]] const Machine& machine() const { return whole_->session.machine(); }
  [[nodiscard]] const RunFolder& folder() const { return whole_->folder; }

 private:
  /// The whole run, or one GPU's part of it.
  struct Part {
    Part(const StepwiseRun& run, const std::filesystem::path& path);
    [[nodiscard]] bool join(const std::string& token);

    RunFolder folder;
    std::shared_ptr<DriverHolder> holder;
    Session session;
  };

  [[nodiscard]] std::shared_ptr<DriverHolder> holder_between_steps(const std::filesystem::path& folder) const;
  void rejoin();
  void attempt_in_part(const Run& whole, const Scenario& scenario) const;

  const Suite& suite_;
  const Platforms& platforms_;
  StepSettings settings_;
  std::optional<Part> whole_;  ///< Empty while this process works in a part, so that other GPUs can go on.
};

}  // namespace headway
