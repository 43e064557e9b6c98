#include "harness/base/os/linux/signals.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>

#include "harness/base/os/os.hpp"

namespace headway::os {
namespace {

constexpr std::array interrupts{SIGINT, SIGTERM, SIGHUP};

std::atomic<unsigned> interrupts_seen;
std::atomic<int> relay_line = -1;
sigset_t inherited_as_ignored;
sigset_t inherited_as_blocked;

bool is_under_nohup(int signal) {
  return signal == SIGHUP && sigismember(&inherited_as_ignored, SIGHUP) == 1;
}

void on_signal(int signal) {
  const int interrupted_errno = errno;
  if (std::ranges::count(interrupts, signal) != 0 && !is_under_nohup(signal)) ++interrupts_seen;
  const auto number = static_cast<unsigned char>(signal);
  if (const int line = relay_line; line >= 0 && is_relayed(signal))
    send(line, &number, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
  errno = interrupted_errno;
}

}  // namespace

bool is_relayed(int signal) {
  constexpr std::array others{SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH, SIGURG, SIGXCPU, SIGPWR, SIGABRT};
  return std::ranges::count(interrupts, signal) != 0 || std::ranges::count(others, signal) != 0 ||
         (signal >= SIGRTMIN && signal <= SIGRTMAX);
}

void relay_signals_to(int line) { relay_line = line; }

void set_disposition(int signal, void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

void prepare_signals() {
  pthread_sigmask(SIG_BLOCK, nullptr, &inherited_as_blocked);
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action = {};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
      sigaddset(&inherited_as_ignored, signal);
  }
  set_disposition(SIGCHLD, SIG_DFL);  // if it is ignored, children cannot be waited for
  set_disposition(SIGXFSZ, SIG_IGN);  // a file size limit is a failed write, like a full disk
}

void restore_inherited_signals() {
  for (int signal = 1; signal < NSIG; ++signal) {
    if (sigismember(&inherited_as_ignored, signal) == 1) set_disposition(signal, SIG_IGN);
  }
  pthread_sigmask(SIG_SETMASK, &inherited_as_blocked, nullptr);
}

void catch_interrupts() {
  for (const int signal : interrupts) {
    if (!is_under_nohup(signal)) set_disposition(signal, on_signal);
  }
}

void outlast_other_signals() {
  for (int signal = 1; signal < NSIG; ++signal) {
    if (is_relayed(signal) || signal == SIGPIPE) set_disposition(signal, on_signal);
  }
}

bool interrupted() { return interrupts_seen != 0; }

unsigned interruptions() { return interrupts_seen; }

void die_like(const Exit& exit) {
  if (exit.crash.empty()) return;
  const auto signal = static_cast<int>(exit.code - 128);
  std::fflush(nullptr);
  prctl(PR_SET_DUMPABLE, 0);  // a core of this process could replace the other's
  set_disposition(signal, SIG_DFL);
  raise(signal);
}

}  // namespace headway::os
