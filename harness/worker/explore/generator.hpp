#pragma once

#include "harness/base/support/dice.hpp"
#include "harness/worker/explore/checker.hpp"

namespace headway::explore {

/// The shape of the programs that one scenario runs. A chance is a number of times in a thousand.
struct Mix {
  /// The chance that a piece of work is no plain kernel.
  struct Work {
    unsigned copy = 0;  ///< Or a memset.
    unsigned host_function = 0;
    unsigned value_write = 0;
    unsigned allocation = 0;
    unsigned graph = 0;
  };

  Work work;
  std::size_t steps = 120;
  std::size_t most_streams = 8;
  /// The chance that a wait leads on to a record and another wait. One launch then tests all of them.
  unsigned chain = 0;
  unsigned aim = 0;             ///< The chance that a hold tests the least tested combination.
  unsigned aim_at_node = 0;     ///< The chance that a hold tests the edges around the next kind of node.
  unsigned host_wait = 100;     ///< The chance that the host waits for what a hold is keeping back.
  unsigned full_queue = 0;      ///< The chance that a queue is filled behind a hold.
  unsigned many_streams = 0;    ///< The chance that a program has dozens of streams.
  unsigned thread_switch = 0;   ///< The chance that a step moves to another thread.
  unsigned green_contexts = 0;  ///< The chance that a program has streams of green contexts.
  unsigned second_context = 0;  ///< The same of a second context. Such a mix cannot aim.
  unsigned semaphore = 0;       ///< The chance that a link is a semaphore. Such a mix aims at those alone.
  std::size_t lanes = 1;        ///< How many programs run at once, each from threads of its own.
};

/// Makes programs as runs of episodes. An episode starts a hold, and spreads what that keeps back to other
/// streams through one link after another, so that each link is all that holds the work behind it.
class Generator {
 public:
  Generator(const Mix& mix, const Features& features, unsigned seed);

  /// The same seed and the same counts give the same program.
  Program next(const PowerCount& tested);

 private:
  class Draft;
  using Forms = std::vector<Form>;

  const Cell& least_tested(const PowerCount& tested);

  Mix mix_;
  Dice dice_;
  Features features_;
  Forms streams_;
  Forms events_;
  Forms nodes_;
  std::size_t nodes_aimed_at_ = 0;
  std::array<Forms, names_of(Family{}).size()> work_;
  std::array<Forms, call_table.size()> by_operation_;
  /// The combinations that this GPU has the features for, and how often each has been aimed at.
  std::vector<std::pair<Cell, std::uint64_t>> targets_;
};

}  // namespace headway::explore
