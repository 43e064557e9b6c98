#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/base/os/os.hpp"
#include "harness/model/results.hpp"

namespace headway {

/// A run's output folder, held against other runs. All but the results and the reports is kept in .headway/,
/// since the folder may hold a user's own files. Every member throws InputError where the disk fails it.
class RunFolder {
 public:
  /// The steps of a ctest run wait for each other, which may throw Interrupted. Any other holder is refused.
  enum class Sharing : std::uint8_t { none, in_turns };
  explicit RunFolder(const std::filesystem::path& path, Sharing sharing = Sharing::none);

  [[nodiscard]] std::filesystem::path results_path() const { return path_ / "results.json"; }
  /// Durable once it returns.
  void save(const Run& run) const;

  /// What some files held, if they existed.
  using Contents = std::map<std::filesystem::path, std::optional<std::string>>;
  /// What Headway made from the results in a folder.
  static Contents reports_in(const std::filesystem::path& folder);
  /// Removes those reports, and returns them.
  Contents discard_reports() const;  // NOLINT(*-nodiscard)
  /// Discards the reports and the note, and returns all that a new run replaces.
  [[nodiscard]] Contents vacate() const;
  static void restore(const Contents& contents);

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
  /// The first release kept its note beside the results.
  void adopt_first_release_note() const;

  /// A ctest run spans many processes. They share what the probe found, under a token that tells their run
  /// from any other.
  void share(const std::string& token, const Machine& machine) const;
  [[nodiscard]] std::optional<Machine> shared(const std::string& token) const;
  /// Refuses while another ctest, between two of its steps, still needs the folder.
  void end_sharing() const;

  /// Only ctest knows what it selected, so each step says so first of all. That takes no lock, since ctest
  /// may kill a step that waits for one.
  static void note_selected(const std::filesystem::path& folder, const std::string& token,
                            const std::string& scenario);
  [[nodiscard]] std::set<std::string> selected(const std::string& token) const;

  static std::filesystem::path lease_path(const std::filesystem::path& folder);

  /// Where ctest uses several GPUs at once, each has a run folder of its own inside this one.
  static std::filesystem::path part_path(const std::filesystem::path& whole, const std::string& device);
  [[nodiscard]] std::vector<std::filesystem::path> parts() const;
  /// What each part has stored so far.
  [[nodiscard]] std::vector<Run> runs_of_parts() const;
  void remove_parts() const;

 private:
  std::filesystem::path path_;
  std::filesystem::path own_;
  std::filesystem::path note_path_ = own_ / "running";
  std::filesystem::path shared_path_ = own_ / "ctest";
  std::optional<os::FileLock> turn_;  ///< Outlives the lock, so the next in turn finds that free.
  os::FileLock lock_;
};

}  // namespace headway
