#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "harness/worker/scenario/memory.hpp"
#include "harness/worker/scenario/progress.hpp"
#include "kernels/waits.hpp"

// Order is shown by cause, not by timing: hold a stream, see that dependent work has not run, release, see
// that it has.
namespace headway {

/// A kernel whose one job is to show that it has run.
class Marker {
 public:
  explicit Marker(const Stream& stream, std::string name = "marker");
  /// Stands for other work, already in the stream, that sets the flag.
  Marker(const Stream& stream, const Flag& flag);

  /// Makes no CUDA call.
  [[nodiscard]] bool has_run() const { return flag_.value() != 0; }
  /// Polls its stream to the end.
  [[nodiscard]] testing::AssertionResult arrives() const;
  [[nodiscard]] cudaStream_t stream() const { return stream_; }

 private:
  cudaStream_t stream_;
  Flag flag_;
};

/// A kernel that waits for a flag, within the deadline, and shows how far it has got.
class Waiter {
 public:
  Waiter(const Stream& stream, const kernels::Word* flag,
         const kernels::WaitKernel& kernel = kernels::wait_for_flag);
  /// Returns once it is waiting, since a setter that got in first would leave nothing to test.
  static Waiter running(const Stream& stream, const kernels::Word* flag,
                        const kernels::WaitKernel& kernel = kernels::wait_for_flag);

  [[nodiscard]] kernels::WaitState state() const { return static_cast<kernels::WaitState>(state_.value()); }
  [[nodiscard]] bool started() const { return state() != kernels::WaitState::not_started; }
  [[nodiscard]] bool released() const { return state() == kernels::WaitState::released; }

 private:
  Flag state_;
};

/// Something other than the usual kernel that can hold a stream.
struct Hold {
  /// Enqueues work that sets `state` to waiting, waits for the key to turn, and sets it to released.
  std::function<void(const Flag& key, const Flag& state)> enqueue;
  unsigned shut_key = 0;
  unsigned open_key = 1;
};

/// Holds a stream until the host opens it, or the deadline does. Where it cannot, as under synchronous
/// launches, the scenario is inconclusive.
class Gate {
 public:
  /// Returns once the stream is being held.
  explicit Gate(const Stream& stream);
  Gate(const Stream& stream, const Hold& hold);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }

  void open() const { key_.set(open_key_); }
  [[nodiscard]] bool shut() const { return state() == kernels::WaitState::waiting; }
  /// Call it after seeing something that counts only while the gate is shut.
  void assume_shut() const;

  /// Whether the marker stays put while an unordered control runs. Inconclusive if the control or the gate
  /// fails.
  [[nodiscard]] testing::AssertionResult holds_back(const Marker& marker) const;
  /// The same, and then whether it arrives once the gate has been opened.
  [[nodiscard]] testing::AssertionResult orders(const Marker& marker) const;

  /// Whether the call waits for the gate, which another thread opens a little later.
  [[nodiscard]] testing::AssertionResult blocks(const std::string& where,
                                                const std::function<void()>& call) const;

 private:
  [[nodiscard]] kernels::WaitState state() const { return static_cast<kernels::WaitState>(state_.value()); }

  Flag key_;
  Flag state_;
  unsigned open_key_;
  Alarm last_resort_;
};

/// Ample time for work that nothing holds to run.
Seconds settling_time();

}  // namespace headway
