#include "harness/base/os/windows/win32.hpp"
// The rest need windows.h first.
#include <fmt/format.h>
#include <sddl.h>
#include <shlobj.h>

#include <algorithm>
#include <thread>

#include "harness/base/os/file_writes.hpp"
#include "harness/base/os/os.hpp"
#include "harness/base/support/error.hpp"

namespace headway::os {
namespace {

InputError file_error(const std::filesystem::path& path, std::string_view action, DWORD code) {
  return InputError{fmt::format("{}: cannot {}: {}", to_text(path), action, error_text(code))};
}

bool write_all(HANDLE file, std::string_view contents) {
  constexpr std::size_t most_at_once = 1 << 24;
  while (!contents.empty()) {
    const auto size = static_cast<DWORD>(std::min(contents.size(), most_at_once));
    DWORD written = 0;
    if (WriteFile(file, contents.data(), size, &written, nullptr) == FALSE) return false;
    contents.remove_prefix(written);
  }
  return true;
}

WriteFailure open_and_write(const std::filesystem::path& path, DWORD disposition, std::string_view contents) {
  const Handle file = own(CreateFileW(path.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                                      nullptr, disposition, FILE_ATTRIBUTE_NORMAL, nullptr));
  const bool written = file && write_all(file.get(), contents) &&
                       (disposition != CREATE_NEW || FlushFileBuffers(file.get()) != FALSE);
  return written ? WriteFailure() : error_text(GetLastError());
}

Handle open_shared_file(const std::filesystem::path& path) {
  // Everyone may read and write; the owner and administrators may do anything.
  constexpr const wchar_t* access = L"D:(A;;FRFW;;;WD)(A;;FA;;;OW)(A;;FA;;;BA)";
  SECURITY_ATTRIBUTES security{.nLength = sizeof(SECURITY_ATTRIBUTES)};
  if (ConvertStringSecurityDescriptorToSecurityDescriptorW(access, SDDL_REVISION_1,
                                                           &security.lpSecurityDescriptor,
                                                           nullptr) == FALSE) {
    throw file_error(path, "open", GetLastError());
  }
  const std::unique_ptr<void, decltype(&LocalFree)> owner(security.lpSecurityDescriptor, &LocalFree);
  // Another user's link must not lead a note into one of this user's files.
  Handle file = own(CreateFileW(path.c_str(), GENERIC_READ | GENERIC_WRITE,
                                FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, &security,
                                OPEN_ALWAYS, FILE_FLAG_OPEN_REPARSE_POINT, nullptr));
  if (!file) throw file_error(path, "open", GetLastError());
  return file;
}

/// A locked byte cannot be read by others, so the lock is on one far past the note.
constexpr DWORD locked_byte = 1U << 30U;

bool rewind_file(HANDLE file) { return SetFilePointerEx(file, {}, nullptr, FILE_BEGIN) != FALSE; }

}  // namespace

WriteFailure create_durably(const std::filesystem::path& path, std::string_view contents) {
  return open_and_write(path, CREATE_NEW, contents);
}

// A file cannot be replaced while a viewer, an indexer or a virus scanner has it open.
WriteFailure move_durably(const std::filesystem::path& from, const std::filesystem::path& to) {
  const auto deadline = from_now(Seconds(3));
  while (MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) == FALSE) {
    const DWORD cause = GetLastError();
    const bool in_use = cause == ERROR_ACCESS_DENIED || cause == ERROR_SHARING_VIOLATION;
    if (!in_use || Clock::now() > deadline) return error_text(cause);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return std::nullopt;
}

WriteFailure write_into(const std::filesystem::path& path, std::string_view contents) {
  return open_and_write(path, OPEN_EXISTING, contents);
}

// Every user may create files there, while the temporary folder is each user's own.
std::filesystem::path machine_lock_folder() {
  std::filesystem::path folder = known_folder(FOLDERID_ProgramData);
  if (folder.empty()) throw InputError("cannot find the ProgramData folder");
  return folder;
}

FileLock::FileLock(const std::filesystem::path& path) : handle_(to_integer(open_shared_file(path))) {}

FileLock::~FileLock() {
  // Closing alone lets go of the lock only some time later.
  if (held_) UnlockFile(to_handle(handle_), locked_byte, 0, 1, 0);
  CloseHandle(to_handle(handle_));
}

bool FileLock::try_lock() const {
  held_ = held_ || LockFile(to_handle(handle_), locked_byte, 0, 1, 0) != FALSE;
  if (held_ || GetLastError() == ERROR_LOCK_VIOLATION) return held_;
  throw InputError("cannot take a lock: " + error_text(GetLastError()));
}

std::string FileLock::note() const {
  std::array<char, 256> buffer{};
  DWORD size = 0;
  HANDLE file = to_handle(handle_);
  const bool readable = rewind_file(file) && ReadFile(file, buffer.data(), static_cast<DWORD>(buffer.size()),
                                                      &size, nullptr) != FALSE;
  return {buffer.data(), readable ? size : 0};
}

void FileLock::leave_note(std::string_view text) const {
  HANDLE file = to_handle(handle_);
  if (!rewind_file(file) || !write_all(file, text) || SetEndOfFile(file) == FALSE) {
    throw InputError("cannot write to a lock file: " + error_text(GetLastError()));
  }
}

}  // namespace headway::os
