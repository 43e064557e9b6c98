#pragma once

#include "harness/tool/diagnose/situation.hpp"

// Who waits for what in one process. Threads wait for work, and work waits for work as the ordering model
// says. Each chain is followed to its head, which waits for nothing that CUDA knows of, or round a cycle.
namespace headway::diagnosis {

/// Why a thread is kept waiting. All but the first are hidden: the program did not ask to wait.
enum class Reason : std::uint8_t {
  ordinary,
  blocking_launch,
  first_launch,
  load,
  free,
  free_host,
  set_limit,
  allocate,
  allocate_host,
  pageable_copy,
  full_queue,
};

struct Waiter {
  const Stance* stance = nullptr;
  Reason reason = Reason::ordinary;
};

enum class Motion : std::uint8_t {
  unseen,  ///< It is only the oldest work that is not known to have finished.
  still,
  moving,
};

constexpr auto names_of(Motion /*tag*/) {
  return std::to_array<std::string_view>({"unseen", "still", "moving"});
}

/// Any of its pointers may be null: a debugger may see a kernel whose launch was not traced, for example.
struct Head {
  const Call* call = nullptr;  ///< What submitted it.
  const Work* work = nullptr;
  const RunningKernel* kernel = nullptr;
  const Stance* host_function = nullptr;
  Motion motion = Motion::unseen;
  std::size_t candidates = 1;   ///< How many submissions it could be. `call` is the oldest.
  std::vector<Waiter> waiters;  ///< The longest first.
  WorkList behind;
  const Work* write = nullptr;  ///< For a value wait, later work that writes its address.

  [[nodiscard]] bool is(Operation operation) const { return call != nullptr && call->operation == operation; }
  /// Whether the write that would end a value wait is itself behind that wait.
  [[nodiscard]] bool is_cycle() const { return std::ranges::count(behind, write) != 0; }
  /// False for what makes progress, and for a kernel whose loops read nothing that another could change.
  [[nodiscard]] bool may_wait_for_others() const;
};

/// What has been seen running takes work off the situation's backlog. The most telling head is first.
std::vector<Head> find_heads(Situation& situation);

bool waits_on_full_queue(const Situation& situation);

/// Whether a thread waits for something that makes no progress.
bool is_stalled(const Situation& situation, std::span<const Head> heads);

}  // namespace headway::diagnosis
