#pragma once

#include "harness/worker/explore/board.hpp"
#include "harness/worker/explore/contexts.hpp"
#include "harness/worker/explore/generator.hpp"
#include "harness/worker/explore/operands.hpp"
#include "harness/worker/explore/relay.hpp"
#include "harness/worker/explore/script.hpp"
#include "harness/worker/explore/semaphores.hpp"

namespace headway::explore {

/// Without the contexts and the semaphores, which have to be made to be sure of.
Features features_of_this_gpu();

/// Runs one program after another. Streams and events are kept for the next, so that they have a history.
class Executor {
 public:
  /// Called from another thread if a program stands still for seconds. Its semaphores are raised next.
  using OnHang = std::function<void(const Program&)>;

  Executor(const Features& features, const Contexts& contexts, const kernels::Deadline& deadline,
           OnHang on_hang);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor();

  /// Makes the program's calls. Both arguments must last until `finish` returns. Throws CallFailed.
  void submit(const Plan& plan, const Script& script);
  /// Waits for its work. Empty if the host had to end a wait for a value, which CUDA allows to deadlock.
  /// The sightings last until the next `submit`. Throws CallFailed.
  std::optional<Sightings> finish();

  /// The next program gets new streams and events, as it would in a process of its own.
  void drop_handles();

  /// For the benchmark: makes the same calls with kernels that do nothing, and waits for none of them. It
  /// must not be followed by a `submit`, nor be given a semaphore, whose value could then fall.
  void run_bare(const Plan& plan, const Script& script);

 private:
  template <class Handle>
  struct Handles {
    std::array<Handle, 2 * most_streams> in_use{};  ///< A script adds a few to those of its program.
    std::vector<Form> forms;
    std::array<std::vector<Handle>, form_count> spare;
  };

  template <class Handle>
  void provide(Handles<Handle>& handles, const std::vector<Form>& forms, std::uint8_t Instruction::* index);
  void make_calls(const Plan& plan, const Script& script);
  void run(std::span<const Instruction> instructions);
  void run(const Instruction& instruction);
  PieceSet settle();
  void watch(const std::stop_token& stop);
  void release_semaphores() const;
  void set_running(const Program* program);

  const Contexts& contexts_;
  std::optional<Semaphores> semaphores_;
  Board board_;
  OnHang on_hang_;
  CUfunction function_ = nullptr;
  cudaMemPool_t pool_ = nullptr;
  Handles<cudaStream_t> streams_;
  Handles<cudaEvent_t> events_;
  std::vector<cudaGraph_t> graphs_;
  std::vector<std::array<cudaGraphNode_t, most_nodes>> nodes_;
  std::array<cudaGraphExec_t, most_graphs> executables_{};
  std::array<std::optional<Relay>, most_threads> relays_;

  const Plan* plan_ = nullptr;
  const Script* script_ = nullptr;
  std::size_t looks_taken_ = 0;
  std::atomic<std::uint64_t> signal_value_ = 0;

  std::mutex mutex_;  ///< For the rest, which the watcher shares.
  const Program* running_ = nullptr;
  std::uint64_t runs_ = 0;
  bool released_ = false;
  std::jthread watcher_{[this](const std::stop_token& stop) { watch(stop); }};
};

}  // namespace headway::explore
