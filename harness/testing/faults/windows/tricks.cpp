#include "harness/testing/faults/tricks.hpp"

#include "harness/base/os/windows/win32.hpp"
// The rest need windows.h first.
#include <io.h>
#include <psapi.h>

#include <stdexcept>

#include "harness/base/os/windows/command_line.hpp"

namespace headway::tricks {
namespace {

os::Handle try_to_spawn(const Command& command, DWORD flags) {
  std::wstring line = os::command_line(command.program, command.arguments);
  STARTUPINFOW startup{.cb = sizeof(STARTUPINFOW),
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                       .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                       .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
  PROCESS_INFORMATION started{};
  if (CreateProcessW(command.program.c_str(), line.data(), nullptr, nullptr, TRUE, flags, nullptr, nullptr,
                     &startup, &started) == FALSE) {
    return nullptr;
  }
  CloseHandle(started.hThread);
  return os::own(started.hProcess);
}

os::Handle spawn(const Command& command, DWORD flags) {
  os::Handle process = try_to_spawn(command, flags);
  if (!process) throw std::runtime_error(os::error_text(GetLastError()));
  return process;
}

}  // namespace

void ignore_polite_requests_to_end() {
  SetConsoleCtrlHandler([](DWORD /*event*/) -> BOOL { return TRUE; }, TRUE);
}

void stop_self() { SuspendThread(GetCurrentThread()); }

void close_output() {
  _close(1);
  _close(2);
}

void crash() { RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, nullptr); }

// Ctrl-C goes to every process on a console, so this takes a console of its own.
void interrupt_self() {
  FreeConsole();
  if (AllocConsole() == FALSE) throw std::runtime_error(os::error_text(GetLastError()));
  SetConsoleCtrlHandler(nullptr, FALSE);  // a supervised process starts out ignoring it
  GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
}

void kill_self() { TerminateProcess(GetCurrentProcess(), 1); }

void spawn_detached(const Command& command) {
  constexpr DWORD detached = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
  if (!try_to_spawn(command, detached | CREATE_BREAKAWAY_FROM_JOB)) spawn(command, detached);
}

void spawn_and_wait(const Command& command) { WaitForSingleObject(spawn(command, 0).get(), INFINITE); }

std::uint64_t peak_memory() {
  PROCESS_MEMORY_COUNTERS counters{};
  GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
  return counters.PeakWorkingSetSize;
}

}  // namespace headway::tricks
