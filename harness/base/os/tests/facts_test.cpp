#include <gmock/gmock.h>

#include <fstream>

#include "harness/base/os/os.hpp"
#include "harness/testing/scratch_folder.hpp"

namespace headway::os {
namespace {

TEST(HostFacts, NameTheSystemWithAVersionOfNumbersAlone) {
  const Facts facts = host_facts();
  EXPECT_NE(facts.at("os_name"), unknown_fact);
  EXPECT_THAT(facts.at("os_version"), testing::HasSubstr("."));
  EXPECT_EQ(facts.at("os_version").find_first_not_of("0123456789."), std::string::npos);
}

TEST(HostFacts, HoldNoGuessAboutAnAdapterThatIsNotThere) {
  EXPECT_EQ(hardware_scheduling({1, 2, 3, 4, 5, 6, 7, 8}), std::nullopt);
}

TEST(PrivateNames, AreKnown) {
  EXPECT_THAT(private_names(), testing::Contains(testing::Not(testing::IsEmpty())));
}

TEST(LogTail, GivesEachAdditionOnce) {
  const ScratchFolder folder;
  const auto path = folder.write("log", "earlier\n");
  const LogTail tail(path);
  EXPECT_EQ(tail.read(), "");
  for (const std::string& addition : {std::string("first\n"), std::string(20'000, 'x')}) {
    std::ofstream(path, std::ios::binary | std::ios::app) << addition;
    EXPECT_EQ(tail.read(), addition);
  }
}

TEST(LogTail, ReadsAFloodInParts) {
  const ScratchFolder folder;
  const auto path = folder.write("log", "");
  const LogTail tail(path);
  std::ofstream(path, std::ios::binary | std::ios::app) << std::string(3 << 20, 'x');
  EXPECT_THAT(tail.read().size(), testing::AllOf(testing::Gt(0U), testing::Lt(2U << 20U)));
}

TEST(LogTail, StaysEmptyWithoutALog) {
  const ScratchFolder folder;
  EXPECT_EQ(LogTail(folder / "missing").read(), "");
  EXPECT_EQ(LogTail("").read(), "");
}

}  // namespace
}  // namespace headway::os
