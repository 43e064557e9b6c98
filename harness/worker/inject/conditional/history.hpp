#pragma once

#include <map>
#include <thread>

#include "harness/worker/inject/interposer.hpp"

// What a driver would know by the time of a call, and so what a defect in it could depend on.
namespace headway::inject {

struct StreamHistory {
  unsigned flags = cudaStreamDefault;
  int priority = 0;
  Operation last = Operation::other;  ///< The latest work that was put into it.
  std::size_t submissions = 0;
  std::size_t unawaited = 0;  ///< Submissions since a sync or a query last found it idle.
};

struct EventHistory {
  unsigned flags = cudaEventDefault;
  std::size_t records = 0;
  std::size_t waiters = 0;               ///< Since its latest record.
  cudaStream_t stream = nullptr;         ///< Of that record.
  Operation follows = Operation::other;  ///< The work just ahead of that record.
};

struct GraphHistory {
  std::size_t launches = 0;
  std::size_t updates = 0;
};

/// A call, and the past of the things that it names. Those that it does not name have no past.
struct Circumstances {
  const Call& call;
  const StreamHistory& stream;
  const EventHistory& event;
  const GraphHistory& graph;
  bool on_main_thread;
};

class History {
 public:
  Circumstances before(const Call& call);
  /// For a call that has succeeded.
  void add(const Call& call);

 private:
  StreamHistory& stream_of(const Call& call);

  std::thread::id main_thread_ = std::this_thread::get_id();
  std::map<std::pair<cudaStream_t, std::thread::id>, StreamHistory> streams_;
  std::map<cudaEvent_t, EventHistory> events_;
  std::map<cudaGraphExec_t, GraphHistory> graphs_;
};

}  // namespace headway::inject
