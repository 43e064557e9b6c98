#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "harness/base/os/file_writes.hpp"
#include "harness/base/os/os.hpp"
#include "harness/base/support/error.hpp"

namespace headway::os {
namespace {

InputError file_error(const std::filesystem::path& path, std::string_view action, int code) {
  return InputError{
      fmt::format("{}: cannot {}: {}", to_text(path), action, std::generic_category().message(code))};
}

/// Waiting inside a call instead would be deaf to Ctrl-C.
bool wait_for_reader() {
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  errno = EINTR;
  return !interrupted();
}

bool write_all(int file, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = write(file, contents.data(), contents.size());
    if (written < 0 && errno == EAGAIN && wait_for_reader()) continue;
    if (written < 0) return false;
    contents.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

WriteFailure open_and_write(const std::filesystem::path& path, int flags, std::string_view contents) {
  const auto try_to_open = [&] {
    return open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | flags, 0666);
  };
  std::error_code gone;
  int file = try_to_open();
  while (file < 0 && errno == ENXIO && is_fifo(path, gone) && wait_for_reader()) file = try_to_open();
  const bool written = file >= 0 && write_all(file, contents) && ((flags & O_CREAT) == 0 || fsync(file) == 0);
  const int cause = errno;
  if (file >= 0) close(file);
  return written ? WriteFailure() : std::generic_category().message(cause);
}

int open_shared_file(const std::filesystem::path& path) {
  constexpr int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  constexpr mode_t everyone = 0666;
  const int created = open(path.c_str(), flags | O_CREAT | O_EXCL, everyone);
  if (created >= 0) {
    fchmod(created, everyone);  // whatever the umask
    return created;
  }
  // In a sticky folder, O_CREAT is refused on another user's file.
  const int existing = errno == EEXIST ? open(path.c_str(), flags) : -1;
  if (existing < 0) throw file_error(path, "open", errno);
  return existing;
}

}  // namespace

WriteFailure create_durably(const std::filesystem::path& path, std::string_view contents) {
  return open_and_write(path, O_CREAT | O_EXCL, contents);
}

WriteFailure move_durably(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (rename(from.c_str(), to.c_str()) != 0) return std::generic_category().message(errno);
  // The rename is durable only once its folder is. Some network file systems cannot do that.
  const int folder = open(absolute(to).parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder >= 0) {
    fsync(folder);
    close(folder);
  }
  return std::nullopt;
}

WriteFailure write_into(const std::filesystem::path& path, std::string_view contents) {
  return open_and_write(path, O_APPEND, contents);
}

// Not TMPDIR, which differs between users and between the runners of one machine.
std::filesystem::path machine_lock_folder() { return "/tmp"; }

FileLock::FileLock(const std::filesystem::path& path) : handle_(open_shared_file(path)) {}

FileLock::~FileLock() { close(static_cast<int>(handle_)); }

bool FileLock::try_lock() const {
  held_ = held_ || flock(static_cast<int>(handle_), LOCK_EX | LOCK_NB) == 0;
  if (held_ || errno == EWOULDBLOCK) return held_;
  throw InputError("cannot take a lock: " + std::generic_category().message(errno));
}

std::string FileLock::note() const {
  std::array<char, 256> buffer{};
  const ssize_t size = pread(static_cast<int>(handle_), buffer.data(), buffer.size(), 0);
  return {buffer.data(), size < 0 ? 0 : static_cast<std::size_t>(size)};
}

void FileLock::leave_note(std::string_view text) const {
  const int file = static_cast<int>(handle_);
  if (pwrite(file, text.data(), text.size(), 0) < 0 ||
      ftruncate(file, static_cast<off_t>(text.size())) != 0) {
    throw InputError("cannot write to a lock file: " + std::generic_category().message(errno));
  }
}

}  // namespace headway::os
