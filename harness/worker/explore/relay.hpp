#pragma once

#include <condition_variable>
#include <future>
#include <thread>

namespace headway::explore {

/// A thread that lives on between its turns, and so keeps its per-thread stream.
class Relay {
 public:
  /// Returns once the thread has done the work, and passes on what that throws.
  void run(std::function<void()> work) {
    std::packaged_task<void()> task(std::move(work));
    std::future<void> done = task.get_future();
    {
      const std::scoped_lock lock(mutex_);
      task_ = std::move(task);
    }
    wake_.notify_one();
    done.get();
  }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (wake_.wait(lock, stop, [this] { return task_.valid(); })) {
      std::packaged_task<void()> task = std::move(task_);
      lock.unlock();
      task();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::packaged_task<void()> task_;
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

}  // namespace headway::explore
