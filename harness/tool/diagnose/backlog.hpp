#pragma once

#include <map>
#include <span>

#include "harness/model/ordering.hpp"
#include "harness/tool/diagnose/trace.hpp"

namespace headway::diagnosis {

/// Something that a call put into a stream.
struct Work {
  const Call* call = nullptr;
  const Work* event = nullptr;       ///< The record that it waits for.
  std::vector<const Work*> implied;  ///< What the legacy stream's rules put ahead of it.
  bool finished = false;
};

/// In the order of submission.
using WorkList = std::vector<const Work*>;

/// The work that is not known to have finished, and what the ordering model says that it waits for.
///
/// Work is known to have finished only if a sync, a query, a blocking copy or a progress marker said so, of
/// it or of something that waited for it. The GPU may well be further on.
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
  /// The unfinished work that waits for a piece, directly or not.
  [[nodiscard]] WorkList behind(const Work& piece) const;

  /// The piece has been seen running, so all that it waited for has finished.
  void note_started(const Work& piece);

 private:
  void finish(std::span<const ordering::Edge> edges, const Call& call);
  void add(const Call& call, std::size_t overlapped);
  /// Visits the unfinished work behind the edges, and goes on past each piece that `visit` takes.
  template <class Visit>
  void walk_back(std::span<const ordering::Edge> edges, const Call& call, const Visit& visit) const;

  ordering::Order order_;
  std::vector<Work> work_;  ///< By node. One that stands for a call's return has no call.
};

std::map<StreamId, WorkList> by_stream(const WorkList& work);

/// The earliest that may never end of itself. Null if there is none.
const Work* first_holder(const WorkList& work);

}  // namespace headway::diagnosis
