// All of this runs between fork and exec, so it allocates nothing and takes no lock.

#include "harness/base/os/linux/keeper.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <csignal>
#include <string_view>

#include "harness/base/os/linux/signals.hpp"

namespace headway::os {
namespace {

/// Calls `visit(number, folder)` for each numbered entry of a folder under /proc.
template <class Visit>
void for_each_numbered_entry(const char* path, const Visit& visit) {
  const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  alignas(dirent64) std::array<char, 8192> buffer{};
  for (ssize_t size = 0; (size = getdents64(folder, buffer.data(), buffer.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(buffer.data() + at);
      const std::string_view name = entry->d_name;
      int number = 0;
      if (std::from_chars(name.begin(), name.end(), number).ec == std::errc{}) visit(number, folder);
      at += entry->d_reclen;
    }
  }
  close(folder);
}

volatile std::sig_atomic_t signal_to_relay = 0;

void note_supervisors_signal(int signal, siginfo_t* origin, void* /*context*/) {
  if (origin->si_pid == getppid()) signal_to_relay = signal;
}

class Keeper {
 public:
  Keeper(pid_t command, int line) : command_(command), line_(line) {}

  /// Closes `starting_gate` once nothing but `line_` is open.
  [[noreturn]] void keep(int starting_gate) {
    prctl(PR_SET_NAME, "hw-keeper");  // so that `killall headway` leaves it to clean up
    // Inherited locks and pipes must not stay open behind a process that cannot be killed.
    for_each_numbered_entry("/proc/self/fd", [&](int descriptor, int folder) {
      if (descriptor != line_ && descriptor != starting_gate && descriptor != folder) close(descriptor);
    });
    close(starting_gate);
    // Each handler ends ppoll, and no other runs before the next.
    struct sigaction wake = {};
    sigfillset(&wake.sa_mask);
    wake.sa_handler = [](int) {};
    sigaction(SIGCHLD, &wake, nullptr);
    wake.sa_sigaction = note_supervisors_signal;
    wake.sa_flags = SA_SIGINFO;
    for (const int signal : relayed_signals) sigaction(signal, &wake, nullptr);

    pollfd supervisor{.fd = line_, .events = POLLIN};
    while (reap() && command_running_ && sleep_until_signal(&supervisor, nullptr) <= 0) {
      if (signal_to_relay != 0) kill(command_, signal_to_relay);
      signal_to_relay = 0;
    }
    // Adopting an orphan raises no signal. The scans thin out behind a process that cannot be killed.
    timespec rescan{.tv_nsec = 5'000'000};
    while (reap()) {
      kill_children();
      sleep_until_signal(nullptr, &rescan);
      if (rescan.tv_nsec < 500'000'000) rescan.tv_nsec += rescan.tv_nsec / 4;
    }
    _exit(0);
  }

 private:
  static int sleep_until_signal(pollfd* or_readable, const timespec* or_after) {
    sigset_t blocked;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGCHLD);
    for (const int signal : relayed_signals) sigdelset(&blocked, signal);
    return ppoll(or_readable, or_readable == nullptr ? 0 : 1, or_after, &blocked);
  }

  /// Returns whether any child is left.
  bool reap() {
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
      if (ended != command_ || !command_running_) continue;
      command_running_ = false;
      send(line_, &status, sizeof status, MSG_NOSIGNAL);
    }
    return ended == 0;
  }

  /// An unreaped child's pid cannot be reused, so this never hits a stranger.
  void kill_children() const {
    const auto kill_if_child = [](pid_t process, int /*folder*/) {
      siginfo_t ignored{};
      if (waitid(P_PID, process, &ignored, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0) return;
      kill(-process, SIGKILL);
      kill(process, SIGKILL);
    };
    if (command_running_) kill_if_child(command_, 0);
    for_each_numbered_entry("/proc", kill_if_child);
  }

  pid_t command_;
  int line_;
  bool command_running_ = true;
};

/// SIGXFSZ is ignored by this program's own choice, and not by its caller's.
sigset_t inherited_as_ignored() {
  sigset_t ignored;
  sigemptyset(&ignored);
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action = {};
    if (number != SIGXFSZ && sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
      sigaddset(&ignored, number);
  }
  return ignored;
}

void ignore(const sigset_t& signals) {
  struct sigaction action = {};
  action.sa_handler = SIG_IGN;
  for (int number = 1; number < NSIG; ++number) {
    if (sigismember(&signals, number) == 1) sigaction(number, &action, nullptr);
  }
}

void reset_signal_dispositions() {
  struct sigaction standard = {};
  standard.sa_handler = SIG_DFL;
  for (int number = 1; number < NSIG; ++number) sigaction(number, &standard, nullptr);
}

}  // namespace

bool split_off_keeper(int line, pid_t group) {
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_SETMASK, &signals, nullptr);
  const sigset_t ignored = inherited_as_ignored();
  reset_signal_dispositions();
  // Out of the supervisor's group, the keeper survives a SIGKILL sent to all of it.
  if (setpgid(0, 0) != 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) return false;

  std::array<int, 2> starting_gate{};
  if (pipe2(starting_gate.data(), O_CLOEXEC) != 0) return false;
  const pid_t keeper = getpid();
  const pid_t command = fork();
  if (command < 0) return false;
  if (command > 0) Keeper(command, line).keep(starting_gate[1]);

  // A command that stopped a keeper still holding the pipe for exec errors would block the supervisor.
  close(starting_gate[1]);
  if (char nothing = 0; read(starting_gate[0], &nothing, 1) < 0) return false;

  if (setpgid(0, group) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0) return false;
  if (getppid() != keeper) _exit(1);
  if (group != 0) ignore(ignored);  // it shares the group's signals, so nohup must cover it too
  sigemptyset(&signals);
  pthread_sigmask(SIG_SETMASK, &signals, nullptr);
  return true;
}

}  // namespace headway::os
