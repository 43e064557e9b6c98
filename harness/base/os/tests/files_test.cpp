#include <gmock/gmock.h>

#include "harness/base/os/os.hpp"
#include "harness/base/support/error.hpp"
#include "harness/testing/faults/faults.hpp"
#include "harness/testing/scratch_folder.hpp"

namespace headway::os {
namespace {

TEST(WritingAFile, CreatesAndReplacesAndLeavesNothingElse) {
  const ScratchFolder folder;
  for (const std::string& contents : {binary_junk(), std::string("short\n"), std::string()}) {
    write_file(folder / "résults", contents);
    EXPECT_EQ(folder.read("résults"), contents);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  }
}

TEST(WritingAFile, KeepsTheOldContentsWhenItCannotWrite) {
  const ScratchFolder folder;
  const auto path = folder.write("results", "old");
  create_directories(draft_of(path) / "in the way");
  EXPECT_THAT([&] { write_file(path, "new"); },
              testing::ThrowsMessage<InputError>(testing::StartsWith(to_text(path) + ": cannot write: ")));
  EXPECT_EQ(folder.read("results"), "old");
}

TEST(WritingAFile, ClearsItsOwnDraftAndNobodyElses) {
  const ScratchFolder folder;
  folder.write(to_text(draft_of("results")), "left by a kill");
  folder.write("results.draft", "mine");
  write_file(folder / "results", "new");
  EXPECT_FALSE(exists(draft_of(folder / "results")));
  EXPECT_EQ(folder.read("results.draft"), "mine");
}

TEST(FileLock, ExcludesOthersUntilItEnds) {
  const ScratchFolder folder;
  const FileLock second(folder / "lock");
  {
    const FileLock first(folder / "lock");
    EXPECT_TRUE(first.try_lock());
    EXPECT_TRUE(first.try_lock());
    EXPECT_FALSE(second.try_lock());
  }
  EXPECT_TRUE(second.try_lock());
}

TEST(FileLock, ExcludesOtherProcessesUntilItsHolderIsKilled) {
  const ScratchFolder folder;
  const FileLock lock(folder / "child.lock");
  bool taken_from_holder = true;
  supervise(misbehaving("hang", {to_text(folder.path())}), patient, [&](std::string_view /*ready*/) {
    taken_from_holder = lock.try_lock();
    return Seconds(0);
  });
  EXPECT_FALSE(taken_from_holder);
  EXPECT_TRUE(lock.try_lock());
}

TEST(FileLock, KeepsTheLatestNoteForWaitersAndTheNextHolder) {
  const ScratchFolder folder;
  {
    const FileLock holder(folder / "lock");
    ASSERT_TRUE(holder.try_lock());
    EXPECT_EQ(holder.note(), "");
    holder.leave_note("a longer note");
    holder.leave_note("short");
    EXPECT_EQ(holder.note(), "short");
    EXPECT_EQ(FileLock(folder / "lock").note(), "short");
  }
  EXPECT_EQ(FileLock(folder / "lock").note(), "short");
}

TEST(FileLock, NamesAFileThatItCannotOpen) {
  const ScratchFolder folder;
  const auto path = folder / "missing" / "lock";
  EXPECT_THAT([&] { const FileLock lock(path); },
              testing::ThrowsMessage<InputError>(testing::StartsWith(to_text(path) + ": cannot open: ")));
}

TEST(FileLock, HasAFolderForTheWholeMachine) { EXPECT_TRUE(is_directory(machine_lock_folder())); }

}  // namespace
}  // namespace headway::os
