#include "harness/tool/run/run_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "harness/base/support/json.hpp"
#include "harness/tool/run/helpers.hpp"

namespace headway {
namespace {

constexpr const char* parts_folder = ".gpus";

std::filesystem::path made(const std::filesystem::path& folder) {
  std::error_code error;
  create_directories(folder, error);
  if (error)
    throw InputError(fmt::format("{}: cannot make the output folder: {}", to_text(folder), error.message()));
  return folder;
}

}  // namespace

RunFolder::RunFolder(const std::filesystem::path& path, Sharing sharing)
    : path_(made(path)), lock_(path / ".lock") {
  if (sharing == Sharing::in_turns) {
    for (turn_.emplace(path / ".turn"); !turn_->try_lock();) {
      if (os::interrupted()) throw Interrupted();
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
  if (!lock_.try_lock()) {
    throw InputError(
        fmt::format("{}: another run is writing to this folder; choose another with --out", to_text(path)));
  }
}

void RunFolder::save(const Run& run) const { os::replace_file(results_path(), to_json_document(run)); }

void RunFolder::note(const Attempt& attempt) const {
  os::replace_file(note_path_, to_json_line({{"scenario", attempt.scenario}, {"attempt", attempt.number}}));
}

std::optional<RunFolder::Attempt> RunFolder::noted() const {
  if (!exists(note_path_)) return std::nullopt;
  const Json json = read_json_file(note_path_);
  return reading(to_text(note_path_), [&] {
    return Attempt{required<std::string>(json, "scenario"), required<int>(json, "attempt")};
  });
}

void RunFolder::clear_note() const noexcept {
  std::error_code ignored;
  remove(note_path_, ignored);
}

void RunFolder::share(const std::string& token, const Machine& machine) const {
  os::replace_file(shared_path_,
                   to_json_line({{"token", token}, {"owner", os::parent_identity()}, {"machine", machine}}));
}

std::optional<Machine> RunFolder::shared(const std::string& token) const {
  if (!exists(shared_path_)) return std::nullopt;
  const Json json = read_json_file(shared_path_);
  return reading(to_text(shared_path_), [&] {
    return required<std::string>(json, "token") == token ? std::optional(required<Machine>(json, "machine"))
                                                         : std::nullopt;
  });
}

void RunFolder::end_sharing() const {
  if (!exists(shared_path_)) return;
  const Json json = read_json_file(shared_path_);
  const auto owner = reading(to_text(shared_path_), [&] { return defaulted<std::string>(json, "owner"); });
  if (owner != os::parent_identity() && os::is_running(owner)) {
    throw InputError(to_text(path_) +
                     ": a ctest run is writing to this folder; choose another with --out or HEADWAY_OUT");
  }
  remove(shared_path_);
}

void RunFolder::discard_reports() const {
  for (const char* name : {"report.html", "junit.xml", "summary.txt"}) remove(path_ / name);
}

std::filesystem::path RunFolder::part_path(const std::filesystem::path& whole, const std::string& device) {
  return whole / parts_folder / to_path(device);
}

std::vector<std::filesystem::path> RunFolder::parts() const {
  std::vector<std::filesystem::path> found;
  std::error_code none;
  for (const auto& item : std::filesystem::directory_iterator(path_ / parts_folder, none))
    found.push_back(item.path());
  std::ranges::sort(found);
  return found;
}

std::vector<Run> RunFolder::runs_of_parts() const {
  std::vector<Run> runs;
  for (const std::filesystem::path& part : parts()) {
    if (const auto path = part / results_path().filename(); exists(path)) runs.push_back(load_run(path));
  }
  return runs;
}

void RunFolder::remove_parts() const { remove_all(path_ / parts_folder); }

}  // namespace headway
