#include "harness/base/os/detached.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include "harness/base/os/linux/argument_list.hpp"
#include "harness/base/support/error.hpp"
#include "harness/base/support/text.hpp"

namespace headway::os {

ProcessId start_detached(const std::filesystem::path& program, const std::vector<std::string>& arguments) {
  ArgumentList argv(program, arguments);
  // Not all that this process has inherited closes on exec.
  std::vector<int> open_files;
  std::error_code unlisted;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", unlisted))
    open_files.push_back(std::stoi(entry.path().filename()));
  if (unlisted) throw InputError("/proc/self/fd: " + unlisted.message());

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const int file : open_files) posix_spawn_file_actions_addclose(&files, file);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  pid_t process = 0;
  const int error = posix_spawn(&process, program.c_str(), &files, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0)
    throw InputError("cannot start " + to_text(program) + ": " + std::generic_category().message(error));
  return static_cast<ProcessId>(process);
}

// A zombie has no executable, and in a container nothing may ever reap it.
bool has_ended(ProcessId process) {
  std::error_code gone;
  return std::filesystem::read_symlink("/proc/" + std::to_string(static_cast<std::uint32_t>(process)) +
                                           "/exe",
                                       gone)
      .empty();
}

}  // namespace headway::os
