#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/os/os.hpp"
#include "harness/model/results.hpp"

namespace headway {

/// A run's output folder, held against other runs. Every member throws InputError where the disk fails it.
class RunFolder {
 public:
  /// The steps of a ctest run wait for each other, which may throw Interrupted. Any other holder is refused.
  enum class Sharing : std::uint8_t { none, in_turns };
  explicit RunFolder(const std::filesystem::path& path, Sharing sharing = Sharing::none);

  [[nodiscard]] std::filesystem::path results_path() const { return path_ / "results.json"; }
  /// Durable once it returns.
  void save(const Run& run) const;

  /// Removes what was made from an earlier run's results.
  void discard_reports() const;

  /// An attempt is noted on disk before it starts. A note that outlives its process names what was running
  /// when the machine went down.
  struct Attempt {
    std::string scenario;
    int number = 1;
  };
  void note(const Attempt& attempt) const;
  [[nodiscard]] std::optional<Attempt> noted() const;
  /// Works on a full disk too.
  void clear_note() const noexcept;

  /// A ctest run spans many processes. They share what the probe found, under a token that tells their run
  /// from any other.
  void share(const std::string& token, const Machine& machine) const;
  [[nodiscard]] std::optional<Machine> shared(const std::string& token) const;
  /// Refuses while another ctest, between two of its steps, still needs the folder.
  void end_sharing() const;

  static std::filesystem::path lease_path(const std::filesystem::path& folder) { return folder / ".holder"; }

  /// Where ctest uses several GPUs at once, each has a run folder of its own inside this one.
  static std::filesystem::path part_path(const std::filesystem::path& whole, const std::string& device);
  [[nodiscard]] std::vector<std::filesystem::path> parts() const;
  /// What each part has stored so far.
  [[nodiscard]] std::vector<Run> runs_of_parts() const;
  void remove_parts() const;

 private:
  std::filesystem::path path_;
  std::filesystem::path note_path_ = path_ / ".running";
  std::filesystem::path shared_path_ = path_ / ".ctest";
  std::optional<os::FileLock> turn_;  ///< Outlives the lock, so the next in turn finds that free.
  os::FileLock lock_;
};

}  // namespace headway
