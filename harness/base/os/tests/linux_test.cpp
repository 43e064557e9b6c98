#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include "harness/base/os/os.hpp"
#include "harness/base/support/error.hpp"
#include "harness/testing/faults/faults.hpp"
#include "harness/testing/scratch_folder.hpp"

namespace headway::os {
namespace {

/// Makes writes fail midway, as a full disk does.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    getrlimit(RLIMIT_FSIZE, &earlier_limit_);
    const rlimit limit{.rlim_cur = bytes, .rlim_max = earlier_limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &earlier_limit_);
    std::signal(SIGXFSZ, earlier_handler_);
  }

 private:
  rlimit earlier_limit_{};
  sighandler_t earlier_handler_ = std::signal(SIGXFSZ, SIG_IGN);
};

TEST(ReplaceFileOnLinux, KeepsTheOldContentsWhenAWriteFailsMidway) {
  const ScratchFolder folder;
  const auto path = folder.write("results", "old");
  const auto write_too_much = [&] {
    const FileSizeLimit limit(100);
    replace_file(path, std::string(1000, 'x'));
  };
  EXPECT_THAT(write_too_much, testing::ThrowsMessage<InputError>(testing::HasSubstr("File too large")));
  EXPECT_EQ(folder.read("results"), "old");
  EXPECT_FALSE(exists(folder / "results.draft"));
}

TEST(FileLockOnLinux, IsOpenToEveryUser) {
  const ScratchFolder folder;
  const FileLock lock(folder / "lock");
  EXPECT_EQ(status(folder / "lock").permissions(), std::filesystem::perms{0666});
}

TEST(FileLockOnLinux, FollowsNoLink) {
  const ScratchFolder folder;
  create_symlink(folder.write("precious", "contents"), folder / "lock");
  EXPECT_THROW(FileLock(folder / "lock"), InputError);
}

TEST(ShellWordOnLinux, ComesThroughTheShellUnchanged) {
  for (const std::string word : {"", "it's", "a  b", "$HOME", "~", "*", "\"\\", "a\nb", "#;&|", "試験"}) {
    const Command print{.program = "sh", .arguments = {"-c", "printf '<%s>' " + shell_word(word)}};
    EXPECT_EQ(supervise(print, patient).output, "<" + word + ">");
  }
}

}  // namespace
}  // namespace headway::os
