#include "harness/tool/run/run_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "harness/base/support/input_file.hpp"
#include "harness/base/support/json.hpp"
#include "harness/tool/run/helpers.hpp"

namespace headway {
namespace {

constexpr const char* own_folder = ".headway";
constexpr const char* parts_folder = "gpus";
constexpr const char* selections_folder = "selected";

bool is_html_report(std::string_view text) {
  return text.find("<b>Headway</b> CUDA ordering and progress") != std::string_view::npos;
}

bool is_junit_report(std::string_view text) {
  return text.find("<testsuites name=\"Headway\"") != std::string_view::npos;
}

/// A log that a user kept of `headway run` ends the same, but its counts are not in the second line.
bool is_summary(std::string_view text) {
  const auto lines = split(trim(text), '\n');
  return lines.size() > 2 && text.starts_with(lines[0]) && glob_matches("* in *.? s", trim(lines[1])) &&
         lines.back().starts_with("Results: ");
}

/// Each report, with what tells it from a user's file of that name.
constexpr auto run_reports = std::to_array<std::pair<const char*, bool (*)(std::string_view)>>(
    {{"report.html", is_html_report}, {"junit.xml", is_junit_report}, {"summary.txt", is_summary}});

std::filesystem::path made_own_folder(const std::filesystem::path& folder) {
  std::error_code error;
  create_directories(folder / own_folder, error);
  if (error)
    throw InputError(fmt::format("{}: cannot make the output folder: {}", to_text(folder), error.message()));
  return folder / own_folder;
}

/// Empty where there is no file that Headway could have written.
std::optional<std::string> contents_of(const std::filesystem::path& path) try {
  return read_file(path);
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace

RunFolder::RunFolder(const std::filesystem::path& path, Sharing sharing)
    : path_(path), own_(made_own_folder(path)), lock_(own_ / "lock") {
  if (std::error_code absent; is_fifo(results_path(), absent))
    throw InputError(to_text(results_path()) +
                     ": a run rewrites this file as it goes, so it cannot be a pipe");
  if (sharing == Sharing::in_turns) {
    for (turn_.emplace(own_ / "turn"); !turn_->try_lock();) {
      if (os::interrupted()) throw Interrupted();
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
  if (!lock_.try_lock()) {
    throw InputError(
        fmt::format("{}: another run is writing to this folder; choose another with --out", to_text(path)));
  }
}

void RunFolder::save(const Run& run) const { os::write_file(results_path(), to_json_document(run)); }

void RunFolder::note(const Attempt& attempt) const {
  os::write_file(note_path_, to_json_line({{"scenario", attempt.scenario}, {"attempt", attempt.number}}));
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

void RunFolder::adopt_first_release_note() const {
  std::error_code none;
  rename(path_ / ".running", note_path_, none);
}

void RunFolder::share(const std::string& token, const Machine& machine) const {
  remove_all(own_ / selections_folder);
  create_directories(own_ / selections_folder / digest_of(token));
  os::write_file(shared_path_,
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

void RunFolder::note_selected(const std::filesystem::path& folder, const std::string& token,
                              const std::string& scenario) {
  std::error_code told_by_the_step;
  if (is_scenario_name(scenario))
    create_directory(folder / own_folder / selections_folder / digest_of(token) / scenario, told_by_the_step);
}

std::set<std::string> RunFolder::selected(const std::string& token) const {
  std::set<std::string> names;
  for (const auto& item : std::filesystem::directory_iterator(own_ / selections_folder / digest_of(token)))
    names.insert(to_text(item.path().filename()));
  return names;
}

std::filesystem::path RunFolder::lease_path(const std::filesystem::path& folder) {
  return folder / own_folder / "holder";
}

RunFolder::Contents RunFolder::reports_in(const std::filesystem::path& folder) {
  Contents reports;
  for (const auto& [name, is_ours] : run_reports) {
    if (auto text = contents_of(folder / name); text && is_ours(*text))
      reports[folder / name] = std::move(text);
  }
  return reports;
}

RunFolder::Contents RunFolder::discard_reports() const {
  Contents reports = reports_in(path_);
  for (const auto& [path, text] : reports) os::discard_file(path);
  return reports;
}

RunFolder::Contents RunFolder::vacate() const {
  Contents earlier = discard_reports();
  for (const std::filesystem::path& path : {results_path(), note_path_}) earlier[path] = contents_of(path);
  clear_note();
  return earlier;
}

void RunFolder::restore(const Contents& contents) {
  for (const auto& [path, text] : contents) {
    if (text) {
      os::write_file(path, *text);
    } else {
      os::discard_file(path);
    }
  }
}

std::filesystem::path RunFolder::part_path(const std::filesystem::path& whole, const std::string& device) {
  return whole / own_folder / parts_folder / to_path(device);
}

std::vector<std::filesystem::path> RunFolder::parts() const {
  std::vector<std::filesystem::path> found;
  std::error_code none;
  for (const auto& item : std::filesystem::directory_iterator(own_ / parts_folder, none))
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

void RunFolder::remove_parts() const { remove_all(own_ / parts_folder); }

}  // namespace headway
