#include "harness/base/supervisor/supervisor.hpp"

#include <gmock/gmock.h>

#include <limits>
#include <thread>

#include "harness/base/os/os.hpp"
#include "harness/base/support/error.hpp"
#include "harness/testing/faults/faults.hpp"
#include "harness/testing/faults/tricks.hpp"
#include "harness/testing/scratch_folder.hpp"

namespace headway {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

std::string output_of(const Command& command) { return supervise(command, patient).output; }
Exit exit_of(const Command& command) { return supervise(command, patient).exit.value(); }

class EndlessFault : public testing::TestWithParam<std::string_view> {};

TEST_P(EndlessFault, EndsAtTheDeadlineAndLeavesNoProcess) {
  const ScratchFolder folder;
  std::vector<std::string> alive_when_ready;
  const Execution execution =
      supervise(misbehaving(GetParam(), {to_text(folder.path())}), patient, [&](std::string_view /*ready*/) {
        alive_when_ready = survivors(folder.path());
        return Seconds(0.2);
      });

  EXPECT_THAT(alive_when_ready, testing::Contains("child"));
  EXPECT_THAT(survivors(folder.path()), IsEmpty());
  EXPECT_EQ(execution.ending, Ending::timed_out);
  EXPECT_FALSE(execution.exit);
  EXPECT_FALSE(execution.abandoned);
  EXPECT_GE(execution.seconds.count(), 0.2);
  EXPECT_LT(execution.seconds, wedged);
  EXPECT_LT(execution.output.size(), 100'000U);
}

INSTANTIATE_TEST_SUITE_P(Supervisor, EndlessFault, testing::ValuesIn(endless_faults),
                         [](const auto& fault) { return std::string(fault.param); });

TEST(Supervisor, TimesOutAChildThatHasBarelyStarted) {
  const ScratchFolder folder;
  const Execution execution = supervise(misbehaving("hang", {to_text(folder.path())}),
                                        {.timeout = Seconds(0), .abandon_after = wedged});
  EXPECT_EQ(execution.ending, Ending::timed_out);
  EXPECT_FALSE(execution.abandoned);
}

TEST(Supervisor, TakesAHugeTimeoutForNoLimit) {
  const Limits endless{.timeout = Seconds(std::numeric_limits<double>::max())};
  EXPECT_EQ(supervise(misbehaving("report_and_exit_later", {"0.1"}), endless).ending, Ending::by_itself);
}

TEST(Supervisor, PassesAChildThatLeavesAnOrphanWithoutWaitingForIt) {
  const ScratchFolder folder;
  const Execution execution = supervise(misbehaving("leave_orphan", {to_text(folder.path())}), patient);
  EXPECT_THAT(survivors(folder.path()), IsEmpty());
  EXPECT_EQ(execution.exit.value().code, 0);
  EXPECT_LT(execution.seconds, wedged);
}

TEST(Supervisor, KeepsTheHeadAndTailOfAFlood) {
  const std::string filler((32 * 1024) - 4, 'x');
  const std::string cut = std::to_string((4 << 20) - (2 * filler.size()));
  EXPECT_TRUE(output_of(misbehaving("flood_and_exit", {"4"})) ==
              "head" + filler + "\n[... " + cut + " bytes cut ...]\n" + filler + "tail");
}

TEST(Supervisor, StaysSmallUnderAFlood) {
  EXPECT_THAT(std::stoll(output_of(misbehaving("measure_flood", {"128"}))),
              AllOf(testing::Gt(0), testing::Lt(50'000'000)));
}

TEST(Supervisor, KeepsBinaryOutputIntact) {
  EXPECT_EQ(output_of(misbehaving("write_junk_and_exit")), binary_junk());
}

TEST(Supervisor, GivesTheChildEmptyInput) { EXPECT_EQ(output_of(misbehaving("count_input")), "0 bytes"); }

TEST(Supervisor, MergesBothStreamsInOrder) { EXPECT_EQ(output_of(misbehaving("write_both")), "out err out"); }

TEST(Supervisor, ReportsExitCodesAsNoCrash) {
  for (const int code : {0, 1, 3, 139, 255}) {
    const Exit exit = exit_of(misbehaving("exit", {std::to_string(code)}));
    EXPECT_EQ(exit.code, code);
    EXPECT_EQ(exit.crash, "");
  }
}

TEST(Supervisor, NamesACrash) {
  EXPECT_THAT(exit_of(misbehaving("crash")).crash,
              testing::AnyOf(HasSubstr("signal 11"), HasSubstr("0xC0000005")));
  EXPECT_THAT(lowercase(exit_of(misbehaving("abort")).crash), HasSubstr("abort"));
}

TEST(Supervisor, RefusesWhatCannotBeStarted) {
  const ScratchFolder folder;
  for (const auto& program : {folder / "missing", folder.write("text.exe", "no program"), folder.path(),
                              to_path("headway-no-such-program"), to_path("")}) {
    EXPECT_THAT([&] { supervise({.program = program}, patient); },
                ThrowsMessage<InputError>(HasSubstr("cannot start " + to_text(program) + ": ")));
  }
}

TEST(Supervisor, PassesArgumentsIntact) {
  const std::vector<std::string> arguments = {
      "",         "two words",         " ",        "\"",      R"(say "hi")", R"(\)",        R"(a b\)",
      R"(a b\\)", R"(a\"b)",           R"(\\"\\)", R"(a\\b)", "tab\tx",      "line\nbreak", "ë 試験 😀",
      "*",        "%PATH% $HOME ^&|'", ""};
  EXPECT_EQ(output_of(misbehaving("echo", arguments)), "<" + join(arguments, "><") + ">");
}

TEST(Supervisor, LaysTheEnvironmentOverItsOwn) {
  Command command = misbehaving("print_variables", {"HEADWAY_Ä", "HEADWAY_EMPTY", "HEADWAY_UNSET", "PATH"});
  command.environment = {{"HEADWAY_Ä", "a=b;c:d \"試験\""}, {"HEADWAY_EMPTY", ""}};
  const std::string path = os::environment_variable("PATH").value();
  EXPECT_EQ(output_of(command), "<a=b;c:d \"試験\"><><unset><" + path + ">");

  command.environment = {{"PATH", "replaced"}};
  EXPECT_EQ(output_of(command), "<unset><unset><unset><replaced>");
  EXPECT_EQ(os::environment_variable("PATH"), path);
}

TEST(Supervisor, StartsAProgramInAFolderOutsideAscii) {
  const ScratchFolder folder;
  Command command = misbehaving("print_own_path");
  const std::filesystem::path copy = folder / "prögram 名.exe";
  copy_file(command.program, copy);
  command.program = copy;
  EXPECT_TRUE(equivalent(to_path(output_of(command)), copy));
}

TEST(Supervisor, HandsStandardOutputAloneToTheListener) {
  std::string heard;
  const Execution execution = supervise(misbehaving("write_both"), patient, [&](std::string_view bytes) {
    EXPECT_NE(bytes, "");
    heard += bytes;
    return std::nullopt;
  });
  EXPECT_EQ(heard, "out out");
  EXPECT_EQ(execution.output, "err ");
}

TEST(Supervisor, LetsTheListenerPostponeTheDeadline) {
  // On a loaded machine the child may miss the first deadline, which shows nothing.
  bool heard = false;
  for (Seconds timeout{0.25}; !heard && timeout < wedged; timeout *= 2) {
    const Execution execution =
        supervise(misbehaving("report_and_exit_later", {std::to_string(timeout.count() * 2)}),
                  {.timeout = timeout}, [&, start = Clock::now()](std::string_view /*ready*/) {
                    heard = since(start) < timeout;
                    return 2 * wedged;
                  });
    EXPECT_TRUE(!heard || execution.ending == Ending::by_itself);
  }
  EXPECT_TRUE(heard);
}

TEST(Supervisor, DoesNotBlameTheChildForItsOwnStall) {
  const auto stall = [](std::string_view /*ready*/) {
    std::this_thread::sleep_for(Seconds(2));
    return Seconds(0);
  };
  EXPECT_EQ(supervise(misbehaving("report_and_exit_later", {"0.05"}), patient, stall).ending,
            Ending::by_itself);
}

TEST(Supervisor, LeavesNoProcessWhenTheListenerThrows) {
  const ScratchFolder folder;
  const auto refuse = [](std::string_view /*ready*/) -> Seconds { throw InputError("refused"); };
  EXPECT_THROW(supervise(misbehaving("double_fork", {to_text(folder.path())}), patient, refuse), InputError);
  EXPECT_TRUE(eventually([&] { return survivors(folder.path()).empty(); }));
}

TEST(Supervisor, StopsAndCleansUpWhenInterrupted) {
  const ScratchFolder folder;
  EXPECT_EQ(output_of(misbehaving("supervise_and_be_interrupted", {to_text(folder.path())})),
            "interrupted, with no survivors");
}

TEST(Supervisor, LeavesNoProcessWhenItIsKilledItself) {
  const ScratchFolder folder;
  // Unsupervised, since a supervisor here would do the cleaning up.
  tricks::spawn_detached(misbehaving("supervise_and_be_killed", {to_text(folder.path())}));
  ASSERT_TRUE(eventually([&] { return exists(folder / "deed.started"); }));
  EXPECT_TRUE(eventually([&] { return survivors(folder.path()).empty(); }));
}

}  // namespace
}  // namespace headway
