#include "harness/tool/run/companion.hpp"

#include "harness/base/support/text.hpp"

namespace headway {

Companion::Companion(const Command& command, Seconds timeout) {
  const auto ready = std::make_shared<std::atomic<bool>>(false);
  std::packaged_task<Execution(std::stop_token)> accompany([=](const std::stop_token& stop) {
    return supervise(command, {.timeout = timeout}, [&](std::string_view /*bytes*/) {
      *ready = true;
      return stop.stop_requested() ? Seconds::zero() : timeout;
    });
  });
  ended_ = accompany.get_future();
  thread_ = std::jthread(std::move(accompany));
  while (!*ready && !trouble()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

std::optional<std::string> Companion::trouble() const {
  if (ended_.wait_for(Seconds::zero()) != std::future_status::ready) return std::nullopt;
  const Execution& execution = ended_.get();
  const std::string_view last_line = split(trim(execution.output), '\n').back();
  return (execution.exit ? "it has ended" : "it fell silent") +
         (last_line.empty() ? "" : ": " + std::string(last_line));
}

}  // namespace headway
