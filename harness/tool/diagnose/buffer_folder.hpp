#pragma once

#include <filesystem>

#include "harness/tool/diagnose/trace.hpp"

namespace headway::diagnosis {

/// A temporary folder into which a program's processes write their buffers. Times count from its making.
class BufferFolder {
 public:
  /// Throws InputError.
  BufferFolder();
  BufferFolder(const BufferFolder&) = delete;
  BufferFolder& operator=(const BufferFolder&) = delete;
  ~BufferFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] Seconds age() const { return since(start_); }

  /// Notes which processes have come and gone, and deletes the buffers of all but the last few that went.
  void take_stock();

  /// Each of the processes that have put no work into a stream for `span`, and are still there.
  [[nodiscard]] std::vector<Process> read_quiet(Seconds span) const;
  /// A process that went at `time` or later counts as still there.
  [[nodiscard]] std::vector<Process> read_all(Seconds time) const;

 private:
  struct Writer {
    std::uint32_t id = 0;
    std::string identity;
    Seconds last_seen{};
    bool gone = false;
  };

  void delete_oldest();

  std::filesystem::path path_;
  Clock::time_point start_ = Clock::now();
  std::map<std::filesystem::path, Writer> writers_;
};

}  // namespace headway::diagnosis
