#include "harness/base/supervisor/supervisor.hpp"

#include <algorithm>
#include <vector>

#include "harness/base/os/os.hpp"
#include "harness/base/os/process_tree.hpp"
#include "harness/base/supervisor/output_buffer.hpp"

namespace headway {
namespace {

using namespace std::chrono_literals;

/// Hands all that comes down a pipe to a sink.
class PipeReader {
 public:
  PipeReader(os::Pipe& pipe, std::function<void(std::string_view)> sink)
      : pipe_(pipe), sink_(std::move(sink)) {
    read();
  }

  [[nodiscard]] bool at_end() const { return at_end_; }

 private:
  void read() {
    pipe_.async_read_some(boost::asio::buffer(buffer_), [this](const auto& error, std::size_t size) {
      if (size > 0) sink_({buffer_.data(), size});
      at_end_ = static_cast<bool>(error);
      if (!at_end_) read();
    });
  }

  os::Pipe& pipe_;
  std::function<void(std::string_view)> sink_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{64} * 1024);
  bool at_end_ = false;
};

/// Handles one event at a time, so that a flood of output cannot delay a deadline that may itself move.
template <class Condition>
bool run_until(boost::asio::io_context& io, const Clock::time_point& deadline, const Condition& done) {
  constexpr auto interrupt_check = 20ms;
  // If it was this process that stood still, what the child did in good time is waiting to be read.
  constexpr int most_overdue_events = 8;
  for (int overdue = 0; !done();) {
    if (Clock::now() < deadline) {
      overdue = 0;
      io.run_one_until(std::min(deadline, from_now(interrupt_check)));
    } else if (++overdue > most_overdue_events || io.poll_one() == 0) {
      break;
    }
  }
  return done();
}

}  // namespace

Execution supervise(const Command& command, const Limits& limits, const Listener& listener,
                    const Ticker& ticker, const LastCall& last_call) {
  const auto start = Clock::now();
  auto deadline = from_now(limits.timeout);

  boost::asio::io_context io(1);
  os::Pipe errors(io);
  std::optional<os::Pipe> reports;
  if (listener) reports.emplace(io);
  os::ProcessTree tree(io, command, reports ? *reports : errors, errors);

  OutputBuffer output;
  const PipeReader error_reader(errors, [&](std::string_view bytes) { output.append(bytes); });
  std::optional<PipeReader> report_reader;
  if (reports) {
    report_reader.emplace(*reports, [&](std::string_view bytes) {
      if (const auto time_left = listener(bytes)) deadline = from_now(*time_left);
    });
  }

  const auto interrupted = [&] { return limits.heeds_interrupts && os::interrupted(); };
  run_until(io, deadline, [&] {
    if (ticker) ticker();
    return tree.exit() || interrupted();
  });

  Execution execution{.exit = tree.exit()};
  // Ctrl-Break and a shutdown reach the child too, which is then no crash of its own.
  if (interrupted() && execution.exit && !execution.exit->crash.empty()) execution.exit.reset();
  if (!execution.exit) execution.ending = interrupted() ? Ending::interrupted : Ending::timed_out;
  if (!tree.exit() && last_call)
    run_until(io, from_now(last_call(execution.ending)), [&] { return tree.exit().has_value(); });
  tree.kill();
  execution.abandoned = !run_until(io, from_now(limits.abandon_after), [&] { return tree.gone(); });

  // The pipes end with the tree, unless a process outside it has come by one.
  constexpr auto drain_limit = 50ms;
  run_until(io, from_now(drain_limit),
            [&] { return error_reader.at_end() && (!report_reader || report_reader->at_end()); });
  execution.output = output.text();
  execution.seconds = since(start);
  return execution;
}

}  // namespace headway
