#include "harness/base/supervisor/supervisor.hpp"

#include <gmock/gmock.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "harness/base/support/error.hpp"
#include "harness/testing/faults/faults.hpp"
#include "harness/testing/scratch_folder.hpp"

namespace headway {
namespace {

Command shell(const std::string& script) { return {.program = "sh", .arguments = {"-c", script}}; }

std::ptrdiff_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

TEST(SupervisorOnLinux, AbandonsAChildThatWillNotDie) {
  // A traced process cannot be reaped until its tracer has waited for it.
  pid_t child = 0;
  bool traced = false;
  const Execution execution =
      supervise(shell("echo $$; exec sleep 90"), {.timeout = wedged, .abandon_after = Seconds(0.3)},
                [&](std::string_view id) {
                  child = std::stoi(std::string(id));
                  traced = ptrace(PTRACE_SEIZE, child, nullptr, nullptr) == 0;
                  return Seconds(0);
                });
  if (!traced) GTEST_SKIP() << "ptrace is not allowed here";
  EXPECT_TRUE(execution.abandoned);
  EXPECT_EQ(execution.ending, Ending::timed_out);
  EXPECT_GE(execution.seconds.count(), 0.3);
  EXPECT_LT(execution.seconds, wedged);

  waitpid(child, nullptr, __WALL);
  EXPECT_TRUE(eventually([&] { return kill(child, 0) != 0; }));
}

TEST(SupervisorOnLinux, EndsAChildThatStopsItsParent) {
  const Execution execution = supervise(shell("kill -STOP $PPID; echo ready; exec sleep 90"), patient,
                                        [](std::string_view /*ready*/) { return Seconds(0.05); });
  EXPECT_EQ(execution.ending, Ending::timed_out);
  EXPECT_FALSE(execution.abandoned);
}

TEST(SupervisorOnLinux, SurvivesAChildThatKillsItsGroupOrItsParent) {
  for (const char* script : {"kill -KILL 0", "kill -KILL $PPID; exec sleep 90"}) {
    EXPECT_EQ(supervise(shell(script), patient).exit.value().code, 128 + SIGKILL) << script;
  }
}

TEST(SupervisorOnLinux, GivesTheChildDefaultSignals) {
  const auto earlier = std::signal(SIGTERM, SIG_IGN);
  const Execution execution = supervise(shell("kill -TERM $$"), patient);
  std::signal(SIGTERM, earlier);
  EXPECT_EQ(execution.exit.value().code, 128 + SIGTERM);
}

TEST(SupervisorOnLinux, KeepsItsOwnInputFromTheChild) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const int input = dup(STDIN_FILENO);
  dup2(ends[0], STDIN_FILENO);
  EXPECT_EQ(supervise(shell("readlink /proc/self/fd/0"), patient).output, "/dev/null\n");
  dup2(input, STDIN_FILENO);
  for (const int descriptor : {input, ends[0], ends[1]}) close(descriptor);
}

TEST(SupervisorOnLinux, SaysWhyAProgramCannotStart) {
  const ScratchFolder folder;
  EXPECT_THAT([&] { supervise({.program = folder.write("script", "#!/bin/sh\n")}, patient); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("Permission denied")));
}

TEST(SupervisorOnLinux, LeaksNoDescriptorAndNoZombie) {
  // Earlier tests in this process may have left children of their own.
  EXPECT_TRUE(eventually([] { return waitpid(-1, nullptr, WNOHANG) < 0; }));
  const auto before = open_descriptors();
  for (int run = 0; run < 20; ++run) {
    supervise(shell("true"), patient);
    EXPECT_THROW(supervise({.program = "/no/such/program"}, patient), InputError);
  }
  EXPECT_EQ(open_descriptors(), before);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

}  // namespace
}  // namespace headway
