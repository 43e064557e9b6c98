#include "harness/base/os/process_tree.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/read.hpp>
#include <cstring>

#include "harness/base/os/boost_process.hpp"
#include "harness/base/os/linux/argument_list.hpp"
#include "harness/base/os/linux/keeper.hpp"
#include "harness/base/os/linux/signals.hpp"
#include "harness/base/support/error.hpp"
#include "harness/base/support/text.hpp"

namespace headway::os {
namespace {

Exit exit_from(int status) {
  if (WIFEXITED(status)) return {.code = WEXITSTATUS(status)};
  const int signal = WTERMSIG(status);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): a known signal has a constant name
  return {.code = 128 + signal, .crash = fmt::format("signal {} ({})", signal, strsignal(signal))};
}

/// Runs between fork and exec.
bool lead_streams(Streams streams, int out, int err) {
  if (streams == Streams::shared) return true;
  if (streams == Streams::shared_but_output) return dup2(STDERR_FILENO, STDOUT_FILENO) >= 0;
  const bool has_input = streams == Streams::captured_but_input ||
                         dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0;
  return has_input && dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0;
}

}  // namespace

struct ProcessTree::State {
  explicit State(boost::asio::io_context& io) : line(io) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (gets_signals) relay_signals_to(-1);
  }

  /// The keeper sends one wait status, and closes the line by exiting.
  void listen() {
    boost::asio::async_read(line, boost::asio::buffer(&status, sizeof status),
                            [this](const boost::system::error_code& error, std::size_t /*size*/) {
                              if (!error) {
                                exit = exit_from(status);
                                listen();
                                return;
                              }
                              if (!exit) exit = exit_from(SIGKILL);  // it died with its keeper
                              gone = true;
                            });
  }

  boost::asio::posix::stream_descriptor line;
  pid_t keeper = 0;
  bool gets_signals = false;
  int status = 0;
  std::optional<Exit> exit;
  bool gone = false;
};

ProcessTree::ProcessTree(boost::asio::io_context& io, const Command& command, Pipe& out, Pipe& err)
    : state_(std::make_unique<State>(io)) {
  const auto cannot_start = [&](std::string_view cause) {
    return InputError(fmt::format("cannot start {}: {}", to_text(command.program), cause));
  };
  const std::filesystem::path program =
      command.program.has_parent_path() ? command.program : bp::search_path(command.program);
  if (program.empty()) throw cannot_start("not found on PATH");

  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw cannot_start(std::generic_category().message(errno));
  }
  state_->line.assign(ends[0]);
  // The command may be running, and be signalled, before this process runs again.
  state_->gets_signals = are_shared(command.streams);
  if (state_->gets_signals) relay_signals_to(ends[0]);
  const boost::asio::posix::stream_descriptor keepers_end(io, ends[1]);

  const auto write_end_of = [&](Pipe& pipe) {
    std::array<int, 2> pipe_ends{};
    if (pipe2(pipe_ends.data(), O_CLOEXEC) != 0) throw cannot_start(std::generic_category().message(errno));
    pipe.assign(pipe_ends[0]);
    return boost::asio::posix::stream_descriptor(io, pipe_ends[1]);
  };
  auto err_end = write_end_of(err);
  auto own_out_end = &out == &err ? std::nullopt : std::optional(write_end_of(out));
  auto& out_end = own_out_end ? *own_out_end : err_end;

  bp::environment environment = boost::this_process::environment();
  for (const auto& [name, value] : command.environment) environment[name] = value;

  // Boost's own list takes front() of each argument, which is undefined for an empty one.
  ArgumentList argv(command.program, command.arguments);

  const auto in_child = [&](auto& executor) {
    executor.cmd_line = argv.data();
    if (lead_streams(command.streams, out_end.native_handle(), err_end.native_handle()) &&
        split_off_keeper(ends[1], command.streams, command.lifetime)) {
      return;
    }
    executor.set_error(std::error_code(errno, std::system_category()), "fork");
    _exit(1);
  };
  // After a failed exec the keeper is about to exit, and Boost does not wait for that.
  const auto reap_keeper = [](auto& executor, const std::error_code& /*error*/) {
    if (executor.pid > 0) waitpid(executor.pid, nullptr, 0);
  };
  std::error_code error;
  bp::child keeper(bp::exe = program.string(), environment, bp::extend::on_exec_setup = in_child,
                   bp::extend::on_error = reap_keeper, error);
  keeper.detach();  // its destructor would wait without a bound
  if (error) throw cannot_start(error.message());
  state_->keeper = keeper.id();
  state_->listen();
}

ProcessTree::~ProcessTree() { waitpid(state_->keeper, nullptr, state_->gone ? 0 : WNOHANG); }

void ProcessTree::kill() {
  shutdown(state_->line.native_handle(), SHUT_WR);
  ::kill(state_->keeper, SIGCONT);  // in case the command stopped its parent
}

std::optional<Exit> ProcessTree::exit() const { return state_->exit; }

bool ProcessTree::gone() const { return state_->gone; }

}  // namespace headway::os
