#pragma once

#include <map>
#include <span>

#include "harness/tool/diagnose/trace.hpp"

namespace headway::diagnosis {

/// Something that a call put into a stream.
struct Work {
  const Call* call = nullptr;
  Work* previous = nullptr;    ///< In its stream.
  Work* event = nullptr;       ///< The record that it waits for.
  std::vector<Work*> implied;  ///< What the legacy stream's rules put ahead of it.
  bool finished = false;
};

/// In the order of submission.
using WorkList = std::vector<const Work*>;

/// The work that is not known to have finished, and what waits for what.
///
/// Work is known to have finished only if a sync, a query or a blocking copy said so, of it or of something
/// that waited for it. The GPU may well be further on.
class Backlog {
 public:
  /// The calls must outlive this.
  explicit Backlog(std::span<const Call> calls);
  Backlog(const Backlog&) = delete;
  Backlog& operator=(const Backlog&) = delete;

  [[nodiscard]] WorkList unfinished() const;
  [[nodiscard]] WorkList unfinished_in(std::uint32_t context) const;
  /// The unfinished work that CUDA's ordering rules put ahead of a call that has not returned.
  [[nodiscard]] WorkList ahead_of(const Call& call) const;

 private:
  /// The last piece of each line of work that a sync, a query or a new submission comes after.
  [[nodiscard]] std::vector<Work*> frontier_of(const Call& call) const;
  void submit(const Call& call);

  struct Context {
    std::map<StreamId, Work*> last;
    std::map<StreamId, Work*> last_since_legacy;  ///< Of the blocking streams.
  };

  std::vector<Work> work_;
  std::map<std::uint32_t, Context> contexts_;
  std::map<std::uint64_t, Work*> events_;
};

std::map<StreamId, WorkList> by_stream(const WorkList& work);

/// The earliest that may never end of itself. Null if there is none.
const Work* first_holder(const WorkList& work);

}  // namespace headway::diagnosis
