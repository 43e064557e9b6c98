#include "harness/base/os/detached.hpp"

#include "harness/base/os/windows/command_line.hpp"
#include "harness/base/os/windows/win32.hpp"
#include "harness/base/support/error.hpp"
#include "harness/base/support/text.hpp"

namespace headway::os {

ProcessId start_detached(const std::filesystem::path& program, const std::vector<std::string>& arguments) {
  std::wstring line = command_line(program, arguments);
  STARTUPINFOW startup{.cb = sizeof startup};
  PROCESS_INFORMATION started{};
  // With no console at all, each of its own children would open a window.
  if (CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, /*bInheritHandles=*/FALSE,
                     CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP, nullptr, nullptr, &startup,
                     &started) == FALSE) {
    const DWORD error = GetLastError();
    throw InputError("cannot start " + to_text(program) + ": " + error_text(error));
  }
  CloseHandle(started.hThread);
  CloseHandle(started.hProcess);
  return static_cast<ProcessId>(started.dwProcessId);
}

bool has_ended(ProcessId process) {
  const Handle handle(OpenProcess(SYNCHRONIZE, FALSE, static_cast<DWORD>(process)));
  return !handle || WaitForSingleObject(handle.get(), 0) != WAIT_TIMEOUT;
}

}  // namespace headway::os
