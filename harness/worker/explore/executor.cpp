#include "harness/worker/explore/executor.hpp"

#include <bit>
#include <tuple>
#include <utility>

#include "harness/worker/scenario/driver.hpp"
#include "harness/worker/scenario/needs.hpp"

namespace headway::explore {
namespace {

using namespace std::chrono_literals;

bool has_stream_values() {
  auto* write = reinterpret_cast<decltype(cuStreamWriteValue32)*>(
      os::driver_symbol(os::DriverLibrary::cuda, HEADWAY_SYMBOL(cuStreamWriteValue32)));
  const auto word = reinterpret_cast<CUdeviceptr>(Flag().address());
  return write != nullptr && write(control_stream(), word, 1, 0) == CUDA_SUCCESS;
}

bool has_conditional_nodes() {
#if CUDART_VERSION >= 12040
  if (needs::cuda_version() < 12040) return false;
  cudaGraph_t graph = nullptr;
  CUDA_CHECK(cudaGraphCreate(&graph, 0));
  cudaGraphConditionalHandle condition = 0;
  const bool refused = cudaGraphConditionalHandleCreate(&condition, graph, 0, 0) == cudaErrorNotSupported;
  cudaGetLastError();
  CUDA_CHECK(cudaGraphDestroy(graph));
  return !refused;
#else
  return false;
#endif
}

/// Memory that a pool never gives back stays mapped, whenever a faulty driver frees it or runs its user.
void keep_all_memory(cudaMemPool_t pool) {
  std::uint64_t threshold = std::numeric_limits<std::uint64_t>::max();
  CUDA_CHECK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
}

cudaMemPool_t prepare_pools() {
  cudaMemPool_t pool = nullptr;
  CUDA_CHECK(cudaDeviceGetDefaultMemPool(&pool, 0));
  keep_all_memory(pool);
  cudaMemPoolProps properties{.allocType = cudaMemAllocationTypePinned};
  properties.location.type = cudaMemLocationTypeDevice;
  CUDA_CHECK(cudaMemPoolCreate(&pool, &properties));
  keep_all_memory(pool);
  return pool;
}

bool waits_for_a_value(const Program& program) {
  return std::ranges::any_of(program.steps, [](const Step& step) {
    return traits_of(step.form).operation == Operation::value_wait;
  });
}

/// One call may wait for all of the program's work, which on a shared GPU is slow.
Seconds time_to_hang(const Program& program) {
  std::size_t calls = 0;
  for (const Step& step : program.steps) calls += 1U + step.count;
  return (40 * patience()) + (4 * control_time() * static_cast<double>(calls));
}

}  // namespace

Features features_of_this_gpu() {
  const int version = needs::cuda_version();
  const bool conditionals = has_conditional_nodes();
  Features features;
  for (const auto& [feature, present] :
       {std::pair{Feature::clusters, needs::clusters.met()},
        {Feature::cooperative_launch, needs::cooperative_launch.met()},
        {Feature::dependent_launch, needs::dependent_launch.met()},
        {Feature::memory_pools, needs::memory_pools.met()},
        {Feature::shared_events, device_attribute(cudaDevAttrIpcEventSupport) != 0},
        {Feature::stream_values, has_stream_values()},
        {Feature::batch_copies, version >= 12080},
        {Feature::conditional_nodes, conditionals},
        {Feature::conditional_branches, conditionals && version >= 12080},
        {Feature::dependent_edges, needs::dependent_launch.met() && version >= 12040}}) {
    if (present) features.insert(feature);
  }
  return features;
}

Executor::Executor(const Features& features, const Contexts& contexts, const kernels::Deadline& deadline,
                   OnHang on_hang)
    : contexts_(contexts), board_(deadline), on_hang_(std::move(on_hang)) {
  CUDA_CHECK(cudaGetFuncBySymbol(&function_, kernels::play_piece.entry));
  if (features.contains(Feature::memory_pools)) pool_ = prepare_pools();
  if (features.contains(Feature::semaphores)) semaphores_.emplace();
}

/// Errors have been reported already, or come from a call that failed halfway through a program.
Executor::~Executor() {  // NOLINT(bugprone-exception-escape): given no forms, `provide` makes no call
  board_.release_waits();
  release_semaphores();
  std::ignore = contexts_.synchronize();
  drop_handles();
  if (pool_ != nullptr) cudaMemPoolDestroy(pool_);
}

void Executor::release_semaphores() const {
  if (semaphores_) semaphores_->release_waits(signal_value_);
}

void Executor::drop_handles() {
  provide(streams_, {}, &Instruction::stream);
  provide(events_, {}, &Instruction::event);
  for (const Form form : all_forms()) {
    const auto index = static_cast<std::size_t>(form);
    if (traits_of(form).stream_kind >= StreamKind::blocking)
      std::ranges::for_each(streams_.spare[index], cudaStreamDestroy);
    std::ranges::for_each(events_.spare[index], cudaEventDestroy);
    streams_.spare[index].clear();
    events_.spare[index].clear();
  }
}

template <class Handle>
void Executor::provide(Handles<Handle>& handles, const std::vector<Form>& forms,
                       std::uint8_t Instruction::* index) {
  // Last first, so that a program which runs again gets the same ones.
  for (std::size_t at = handles.forms.size(); at-- > 0;)
    handles.spare[static_cast<std::size_t>(handles.forms[at])].push_back(handles.in_use[at]);
  handles.forms.clear();
  for (const Form form : forms) {
    std::vector<Handle>& spare = handles.spare[static_cast<std::size_t>(form)];
    if (spare.empty()) {
      Instruction make{form};
      make.*index = static_cast<std::uint8_t>(handles.forms.size());
      run(make);
    } else {
      handles.in_use[handles.forms.size()] = spare.back();
      spare.pop_back();
    }
    handles.forms.push_back(form);
  }
}

void Executor::run(const Instruction& instruction) {
  const Traits& traits = traits_of(instruction.form);
  auto& nodes = nodes_[instruction.graph];
  std::array<cudaGraphNode_t, most_nodes> parents;  // NOLINT(*-member-init): only `parent_count` are read
  Operands operands{
      streams_.in_use[instruction.stream],  events_.in_use[instruction.event], graphs_[instruction.graph],
      executables_[instruction.executable], nodes[instruction.node],           parents.data()};
  for (unsigned left = instruction.parents; left != 0; left &= left - 1)
    parents[operands.parent_count++] = nodes[std::countr_zero(left)];
  operands.count = instruction.count;
  contexts_.lend_to(operands);
  if (semaphores_) operands.semaphore = semaphores_->at(instruction.semaphore);
  operands.signal_value = signal_value_;
  if (const PieceId piece = instruction.piece; piece != no_piece) {
    operands.job = board_.job(piece, plan_->pieces[piece].context);
    operands.threads = threads_for(operands.job.board.pieces);
    operands.function = function_;
    operands.pool = pool_;
    operands.data = board_.host_job(piece);
    operands.bytes = bytes_of(plan_->pieces[piece].size);
    operands.to = board_.destination(piece, operands.bytes);
    operands.from = board_.source(traits.from);
  }

  // A hold must not wait for a call that waits for it.
  const bool is_step = instruction.step != 0;
  if (is_step && traits.blocks) board_.note_submitted(instruction.step);
  try {
    operands.run(instruction.form);
  } catch (CallFailed& failed) {
    failed.form = instruction.form;
    failed.step = instruction.step;
    throw;
  }
  if (is_step && traits.blocks) board_.take_look(looks_taken_++);
  if (is_step) board_.note_submitted(instruction.step);
}

void Executor::run(std::span<const Instruction> instructions) {
  while (!instructions.empty()) {
    const std::uint8_t thread = instructions.front().thread;
    const auto other =
        std::ranges::find_if(instructions, [&](const Instruction& next) { return next.thread != thread; });
    const auto take_turn = [&] {
      std::for_each(instructions.begin(), other, [&](const Instruction& one) { run(one); });
    };
    if (thread == 0) {
      take_turn();
    } else {
      // The driver API finds no context in a thread that has not used the runtime.
      if (!relays_[thread]) relays_[thread].emplace().run([] { require(cudaSetDevice(0)); });
      relays_[thread]->run(take_turn);
    }
    instructions = {other, instructions.end()};
  }
}

void Executor::set_running(const Program* program) {
  const std::scoped_lock lock(mutex_);
  running_ = program;
  ++runs_;
}

void Executor::make_calls(const Plan& plan, const Script& script) {
  plan_ = &plan;
  script_ = &script;
  looks_taken_ = 0;
  signal_value_ += signal_step;
  graphs_.resize(std::max(graphs_.size(), script.graphs + 1));
  nodes_.resize(graphs_.size());
  provide(streams_, script.streams, &Instruction::stream);
  provide(events_, script.events, &Instruction::event);
  run(script.setup);
  run(script.steps);
}

void Executor::submit(const Plan& plan, const Script& script) try {
  board_.lay_out(plan);
  set_running(&plan.program);
  make_calls(plan, script);
} catch (...) {
  set_running(nullptr);
  throw;
}

void Executor::run_bare(const Plan& plan, const Script& script) {
  board_.lay_out(plan);
  board_.hide_from_kernels();
  set_running(&plan.program);
  make_calls(plan, script);
  run(script.cleanup);
  set_running(nullptr);
}

/// Gives work that is overdue every chance to run, and returns all that has.
PieceSet Executor::settle() {
  PieceSet set;
  require(contexts_.synchronize());
  for (const auto end = from_now(patience() / 10); Clock::now() < end; std::this_thread::yield()) {
    set = board_.sweep(kernels::Wipe::if_all_are_set);
    if (set.count() == plan_->pieces.size()) return set;
  }
  return board_.sweep(kernels::Wipe::always);
}

std::optional<Sightings> Executor::finish() try {
  run(script_->drain);
  const PieceSet drained = board_.sweep(kernels::Wipe::if_all_are_set);
  const PieceSet settled = drained.count() == plan_->pieces.size() ? drained : settle();
  run(script_->cleanup);
  set_running(nullptr);
  if (!std::exchange(released_, false)) return board_.sightings(drained, settled);
  board_.undo_release();
  return std::nullopt;
} catch (...) {
  set_running(nullptr);
  throw;
}

/// It counts its own turns, so that a process which was itself stopped does not blame the driver.
void Executor::watch(const std::stop_token& stop) {
  const Seconds turn = patience() / 12;
  std::pair<std::uint64_t, unsigned> position;
  for (Seconds idle{}; !stop.stop_requested(); std::this_thread::sleep_for(turn)) {
    const std::scoped_lock lock(mutex_);
    const std::pair now{runs_, board_.submitted()};
    idle = running_ != nullptr && std::exchange(position, now) == now ? idle + turn : Seconds();
    if (idle < 2 * patience()) continue;
    const bool hangs = idle >= time_to_hang(*running_);
    if (!hangs && !waits_for_a_value(*running_)) continue;
    released_ = true;
    board_.release_waits();
    if (!hangs) continue;  // each signal is issued ahead of its wait, which must then end by itself
    std::exchange(on_hang_, [](const Program& /*told*/) {})(*running_);
    release_semaphores();
  }
}

}  // namespace headway::explore
