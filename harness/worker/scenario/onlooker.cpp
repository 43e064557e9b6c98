#include "harness/worker/scenario/onlooker.hpp"

#include <mutex>
#include <thread>
#include <vector>

#include "harness/worker/core/tell.hpp"
#include "kernels/waits.hpp"

namespace headway {
namespace {

struct Watched {
  const kernels::Word* word;
  std::string name;
  bool waits;
  bool seen_running = false;
};

class Onlooker {
 public:
  void watch(Watched watched) {
    const std::scoped_lock lock(mutex_);
    watched_.push_back(std::move(watched));
  }

 private:
  /// Returns whether the work has ended.
  static bool look_at(Watched& work) {
    const unsigned value = *work.word;
    const bool running = work.waits && value == static_cast<unsigned>(kernels::WaitState::waiting);
    if (value == 0 || (running && work.seen_running)) return false;
    saw_on_gpu(work.name, running);
    work.seen_running = running;
    return !running;
  }

  std::mutex mutex_;
  std::vector<Watched> watched_;
  std::jthread thread_{[this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      const std::scoped_lock lock(mutex_);
      for (auto work = watched_.begin(); work != watched_.end();)
        work = look_at(*work) ? watched_.erase(work) : work + 1;
    }
  }};
};

// Made after CUDA has started, so it is stopped before CUDA unmaps the words.
Onlooker& onlooker() {
  static Onlooker only;
  return only;
}

}  // namespace

void watch_waiter(const kernels::Word* state, std::string name) {
  onlooker().watch({state, std::move(name), true});
}

void watch_marker(const kernels::Word* flag, std::string name) {
  onlooker().watch({flag, std::move(name), false});
}

}  // namespace headway
