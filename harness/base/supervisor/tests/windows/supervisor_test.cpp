#include "harness/base/supervisor/supervisor.hpp"

#include <gmock/gmock.h>

#include "harness/base/os/windows/win32.hpp"
// The rest need windows.h first.
#include <tlhelp32.h>

#include "harness/base/support/error.hpp"
#include "harness/testing/faults/faults.hpp"
#include "harness/testing/scratch_folder.hpp"

namespace headway {
namespace {

Exit exit_with_code(std::int64_t code) {
  return supervise(misbehaving("exit", {std::to_string(code)}), patient).exit.value();
}

int own_threads() {
  const os::Handle snapshot = os::own(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0));
  THREADENTRY32 thread{.dwSize = sizeof(THREADENTRY32)};
  int count = 0;
  for (BOOL found = Thread32First(snapshot.get(), &thread); found != FALSE;
       found = Thread32Next(snapshot.get(), &thread)) {
    if (thread.th32OwnerProcessID == GetCurrentProcessId()) ++count;
  }
  return count;
}

TEST(SupervisorOnWindows, LeaksNoThreadPerChild) {
  constexpr int children = 20;
  const int before = own_threads();
  for (int child = 0; child < children; ++child) exit_with_code(0);
  EXPECT_LT(own_threads() - before, children);  // the system's pool keeps a few
}

TEST(SupervisorOnWindows, TellsExceptionCodesFromExitCodes) {
  EXPECT_EQ(exit_with_code(0xC0000409).crash, "exception 0xC0000409 (abort or fail-fast)");
  EXPECT_EQ(exit_with_code(0xC0000008).crash, "exception 0xC0000008");
  EXPECT_EQ(exit_with_code(-1).crash, "");
  EXPECT_EQ(exit_with_code(STILL_ACTIVE).code, 259);
}

TEST(SupervisorOnWindows, FindsAProgramOnPathWithoutItsExtension) {
  EXPECT_EQ(supervise({.program = "cmd", .arguments = {"/c", "exit", "7"}}, patient).exit.value().code, 7);
}

TEST(SupervisorOnWindows, RefusesABatchFile) {
  const ScratchFolder folder;
  EXPECT_THAT([&] { supervise({.program = folder.write("script.BAT", "exit 0\r\n")}, patient); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("cmd /c")));
}

TEST(SupervisorOnWindows, ReplacesAVariableSpelledInAnotherCase) {
  Command command = misbehaving("print_variables", {"PATH"});
  command.environment = {{"pAtH", "replaced"}};
  EXPECT_EQ(supervise(command, patient).output, "<replaced>");
}

TEST(SupervisorOnWindows, PassesOnNoOtherHandle) {
  SECURITY_ATTRIBUTES inheritable{.nLength = sizeof(SECURITY_ATTRIBUTES), .bInheritHandle = TRUE};
  HANDLE read_end = nullptr;
  HANDLE write_end = nullptr;
  ASSERT_TRUE(CreatePipe(&read_end, &write_end, &inheritable, 0));
  const os::Handle reader = os::own(read_end);
  os::Handle writer = os::own(write_end);

  const ScratchFolder folder;
  bool has_writer = true;
  supervise(misbehaving("hang", {to_text(folder.path())}), patient, [&](std::string_view /*ready*/) {
    writer.reset();
    has_writer = PeekNamedPipe(reader.get(), nullptr, 0, nullptr, nullptr, nullptr) != FALSE;
    return Seconds(0);
  });
  EXPECT_FALSE(has_writer);
}

}  // namespace
}  // namespace headway
