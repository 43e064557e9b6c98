#include <gmock/gmock.h>

#include <fstream>
#include <thread>

#include "harness/base/os/os.hpp"
#include "harness/base/os/windows/win32.hpp"
#include "harness/base/support/error.hpp"
#include "harness/testing/scratch_folder.hpp"

namespace headway::os {
namespace {

TEST(WritingOnWindows, WaitsForABriefReader) {
  const ScratchFolder folder;
  const auto path = folder.write("results", "old");
  std::ifstream reader(path);
  const std::jthread closer([&] {
    std::this_thread::sleep_for(Seconds(0.2));
    reader.close();
  });
  write_file(path, "new");
  EXPECT_EQ(folder.read("results"), "new");
}

TEST(WritingOnWindows, GivesUpOnAReaderThatStays) {
  const ScratchFolder folder;
  const auto path = folder.write("results", "old");
  const std::ifstream reader(path);
  EXPECT_THROW(write_file(path, "new"), InputError);
  EXPECT_EQ(folder.read("results"), "old");
  EXPECT_FALSE(exists(folder / "results.draft"));
}

TEST(HostFactsOnWindows, IncludeTheWatchdogSettings) {
  const Facts facts = host_facts();
  EXPECT_THAT(facts.at("tdr_level"), testing::AnyOf("0", "1", "2", "3"));
  EXPECT_NE(facts.at("tdr_delay"), unknown_fact);
}

TEST(HostFactsOnWindows, DoNotPassWineOffAsWindows) {
  const bool wine = find_symbol(system_library(L"ntdll.dll"), "wine_get_version") != nullptr;
  EXPECT_THAT(host_facts().at("os_name"), testing::StartsWith(wine ? "Wine" : "Windows"));
}

TEST(ShellWordOnWindows, FollowsPowerShell) {
  EXPECT_EQ(shell_word(R"(C:\runs\a.json)"), R"(C:\runs\a.json)");
  EXPECT_EQ(shell_word("it's"), "'it''s'");
  EXPECT_EQ(shell_word("it’s"), "'it’’s'");
  EXPECT_EQ(shell_word("-a.b"), "'-a.b'");
}

TEST(DriverVersionOnWindows, IsTheLastFiveDigitsOfTheFilesOwn) {
  EXPECT_EQ(nvidia_version(MAKELONG(6094, 15)), "560.94");
  EXPECT_EQ(nvidia_version(MAKELONG(7, 16)), "600.07");
}

}  // namespace
}  // namespace headway::os
