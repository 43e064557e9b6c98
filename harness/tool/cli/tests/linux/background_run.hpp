#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "harness/testing/bench.hpp"

namespace headway {

/// A `headway run`, or another command, outside the supervisor, which would clean up whatever it left behind.
class BackgroundRun {
 public:
  BackgroundRun(const Environment& environment, const Words& arguments, const Words& command = {"run"},
                const std::filesystem::path& log = {}) {
    Words words = {"env"};
    for (const auto& [name, value] : environment) words.push_back(join({name, value}, "="));
    words.emplace_back(HEADWAY_PATH);
    words.insert(words.end(), command.begin(), command.end());
    words.insert(words.end(), {"--suite", FAKE_SUITE_PATH});
    words.insert(words.end(), arguments.begin(), arguments.end());
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (!log.empty()) {
      posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                       0600);
      posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    }
    const int failure = posix_spawnp(&process_, "env", &actions, nullptr, pointers.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) throw std::runtime_error("cannot start headway");
  }
  BackgroundRun(const BackgroundRun&) = delete;
  BackgroundRun& operator=(const BackgroundRun&) = delete;
  ~BackgroundRun() {
    if (process_ != 0) end_with(SIGKILL);
  }

  /// Its exit status, or minus the signal that ended it.
  int wait() {
    int status = 0;
    waitpid(std::exchange(process_, 0), &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }

  [[nodiscard]] bool has_ended() const {
    siginfo_t ending{};
    return waitid(P_PID, process_, &ending, WEXITED | WNOHANG | WNOWAIT) == 0 && ending.si_pid != 0;
  }

  int end_with(int signal) {
    kill(process_, signal);
    return wait();
  }

 private:
  pid_t process_ = 0;
};

}  // namespace headway
