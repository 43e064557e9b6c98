#include "harness/tool/diagnose/buffer_folder.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "harness/base/os/os.hpp"
#include "harness/tool/diagnose/buffer_reader.hpp"

namespace headway::diagnosis {

BufferFolder::BufferFolder() : path_(os::make_private_folder("headway-trace-")) {}

BufferFolder::~BufferFolder() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

void BufferFolder::take_stock() {
  const Seconds now = age();
  std::error_code error;  // the program may have emptied the temporary folder
  for (std::filesystem::directory_iterator file(path_, error), end; !error && file != end;
       file.increment(error)) {
    if (std::error_code unknown; writers_.contains(file->path()) || !file->is_regular_file(unknown)) continue;
    const std::string name = to_text(file->path().filename());
    std::uint32_t id = 0;
    std::from_chars(name.data(), name.data() + name.size(), id);
    writers_[file->path()] = {id, os::process_identity(id)};
  }
  for (auto& [file, writer] : writers_) {
    if (writer.gone) continue;
    writer.last_seen = now;
    writer.gone = !os::is_running(writer.identity);
  }
  delete_oldest();
}

void BufferFolder::delete_oldest() {
  constexpr std::size_t most_gone = 16;
  if (std::cmp_less_equal(std::ranges::count_if(writers_,
                                                [](const auto& entry) { return entry.second.gone; }),
                          most_gone))
    return;
  // Those with nothing to tell go first.
  std::vector<std::tuple<bool, Seconds, std::filesystem::path>> gone;
  for (const auto& [file, writer] : writers_) {
    if (writer.gone) gone.emplace_back(read_pulse(file).value_or(Pulse{}).suspect, writer.last_seen, file);
  }
  std::ranges::sort(gone);
  gone.resize(gone.size() - most_gone);
  for (const auto& [suspect, last_seen, file] : gone) {
    std::error_code ignored;
    remove(file, ignored);
    writers_.erase(file);
  }
}

std::vector<Process> BufferFolder::read_quiet(Seconds span) const {
  std::vector<Process> processes;
  for (const auto& [file, writer] : writers_) {
    const std::optional<Pulse> pulse = writer.gone ? std::nullopt : read_pulse(file);
    if (pulse && since(pulse->last_submission) >= span)
      processes.emplace_back(read_buffer(file, start_)).id = writer.id;
  }
  return processes;
}

std::vector<Process> BufferFolder::read_all(Seconds time) const {
  std::vector<Process> processes;
  for (const auto& [file, writer] : writers_) {
    Process& process = processes.emplace_back(read_buffer(file, start_));
    process.id = writer.id;
    if (writer.gone && writer.last_seen < time) process.ended = writer.last_seen;
  }
  std::ranges::stable_sort(processes, {}, &Process::id);
  return processes;
}

}  // namespace headway::diagnosis
