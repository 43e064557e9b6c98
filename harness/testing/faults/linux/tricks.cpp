#include "harness/testing/faults/tricks.hpp"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <system_error>

namespace headway::tricks {
namespace {

pid_t spawn(Command command, short flags) {
  std::string program = command.program;
  std::vector<char*> words = {program.data()};
  for (std::string& argument : command.arguments) words.push_back(argument.data());
  words.push_back(nullptr);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, flags);
  pid_t process = 0;
  const int error = posix_spawn(&process, program.c_str(), nullptr, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), program);
  return process;
}

}  // namespace

void ignore_polite_requests_to_end() {
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) std::signal(signal, SIG_IGN);
}

void stop_self() { std::raise(SIGSTOP); }

void close_output() {
  close(STDOUT_FILENO);
  close(STDERR_FILENO);
}

void crash() {
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(SIGSEGV, SIG_DFL);
  std::raise(SIGSEGV);
}

void interrupt_self() { std::raise(SIGINT); }

// The whole group where this process leads one, as CI runners do it.
void kill_self() { kill(getpgrp() == getpid() ? 0 : getpid(), SIGKILL); }

void spawn_detached(const Command& command) { spawn(command, POSIX_SPAWN_SETSID); }

void spawn_and_wait(const Command& command) { waitpid(spawn(command, 0), nullptr, 0); }

// Not getrusage, whose figure includes the program that ran before exec.
std::uint64_t peak_memory() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  std::uint64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

}  // namespace headway::tricks
