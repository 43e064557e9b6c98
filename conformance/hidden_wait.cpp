// Calls that look as if they return at once, made while a kernel waits for the host.

#include "harness/worker/scenario/graph.hpp"
#include "harness/worker/scenario/scenario.hpp"

namespace headway {
namespace {

/// What the calls act on. The raw pointers are theirs to free, and otherwise go with the process.
struct Props {
  Props() {
    CUDA_CHECK(cudaMalloc(&device, bytes));
    CUDA_CHECK(cudaHostAlloc(&pinned, bytes, cudaHostAllocDefault));
    if (needs::memory_pools.met()) CUDA_CHECK(cudaMallocAsync(&pooled, bytes, other));
    other.finish();
  }

  Props(const Props&) = delete;
  Props& operator=(const Props&) = delete;
  ~Props() { CUDA_CLEANUP(cudaStreamSynchronize(held)); }  // a copy may still be using `pageable`

  static constexpr std::size_t bytes = std::size_t{8} << 20U;
  Stream held;
  Stream other;
  void* device = nullptr;
  void* pinned = nullptr;
  void* pooled = nullptr;
  void* fresh = nullptr;
  std::vector<char> pageable = std::vector<char>(bytes);
};

struct Call {
  const char* name;
  const char* what;
  void (*make)(Props&);
  Details details;
  /// Also ask whether it holds up a second thread. That is of interest where the call is known to wait.
  bool with_second_thread = false;
};

constexpr const char* after_release = "hidden_wait.calls_after_release";

void copy_in_held_stream(const Props& props, void* to, const void* from) {
  CUDA_CHECK(cudaMemcpyAsync(to, from, Props::bytes, cudaMemcpyDefault, props.held));
}

std::vector<Call> calls() {
  constexpr const char* use_pinned = "Copy through pinned memory.";
  constexpr const char* preload =
      "Load the kernel beforehand with cudaFuncGetAttributes, or set CUDA_MODULE_LOADING=EAGER.";
  return {
      {"malloc",
       "cudaMalloc",
       [](Props& p) { CUDA_CHECK(cudaMalloc(&p.fresh, Props::bytes)); },
       {.clauses = {"IMPL-4"}}},
      {"free",
       "cudaFree",
       [](Props& p) { CUDA_CHECK(cudaFree(p.device)); },
       {.clauses = {"IMPL-3"},
        .reports = {"free-beside-resident-kernel"},
        .remedy = "hidden_wait.free_async",
        .advice = "Use cudaMallocAsync and cudaFreeAsync, or free once no kernel is waiting."},
       true},
      {"host_alloc",
       "cudaHostAlloc",
       [](Props& p) { CUDA_CHECK(cudaHostAlloc(&p.fresh, Props::bytes, cudaHostAllocDefault)); },
       {.clauses = {"IMPL-4"}}},
      {"free_host",
       "cudaFreeHost",
       [](Props& p) { CUDA_CHECK(cudaFreeHost(p.pinned)); },
       {.clauses = {"IMPL-4"},
        .reports = {"free-host-in-collective"},
        .advice = "Keep pinned buffers for reuse, and free them once no kernel is waiting."},
       true},
      {"free_async",
       "cudaMallocAsync and cudaFreeAsync",
       [](Props& p) {
         CUDA_CHECK(cudaMallocAsync(&p.fresh, Props::bytes, p.other));
         CUDA_CHECK(cudaFreeAsync(p.fresh, p.other));
       },
       {.clauses = {"IMPL-1", "ALLOC-1"}, .needs = {needs::memory_pools}}},
      {"free_pooled",
       "cudaFree of stream-ordered memory",
       [](Props& p) { CUDA_CHECK(cudaFree(p.pooled)); },
       {.clauses = {"IMPL-1", "ALLOC-4"}, .needs = {needs::memory_pools}}},
      {"memset",
       "cudaMemset on device memory",
       [](Props& p) { CUDA_CHECK(cudaMemset(p.device, 0, Props::bytes)); },
       {.clauses = {"IMPL-4"}}},
      {"create_and_destroy",
       "the making and destroying of a busy stream and a pending event",
       [](Props& p) { order(p.held, Stream()); },
       {.clauses = {"IMPL-1", "STREAM-8", "EVENT-5"}}},
      {"set_stack_size",
       "cudaDeviceSetLimit of the stack size",
       [](Props&) { CUDA_CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 2048)); },
       {.clauses = {"IMPL-5"}, .advice = "Set limits before the first launch."},
       true},
      {"set_function_attribute",
       "cudaFuncSetAttribute with a copy pending",
       [](Props& p) {
         copy_in_held_stream(p, p.device, p.pinned);
         CUDA_CHECK(cudaFuncSetAttribute(kernels::copy.entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                         32 * 1024));
       },
       {.clauses = {"IMPL-4"},
        .reports = {"attribute-waits-for-copies"},
        .advice = "Set each attribute once, before any work is queued."}},
      {"launch",
       "a launch into the held stream",
       [](Props& p) { p.held.launch(kernels::store, Flag(), 1U); },
       {.clauses = {"IMPL-1", "COPY-11"}}},
      {"first_launch",
       "a kernel's first launch, into the held stream",
       [](Props& p) { p.held.launch(kernels::cold_store, Flag(), 1U); },
       {.clauses = {"LAZY-3"},
        .reports = {"benchmark-gate-freezes"},
        .remedy = "loading.attributes_load_kernel",
        .advice = preload},
       true},
      {"pinned_copy",
       "cudaMemcpyAsync with pinned memory, in the held stream",
       [](Props& p) {
         copy_in_held_stream(p, p.device, p.pinned);
         copy_in_held_stream(p, p.pinned, p.device);
       },
       {.clauses = {"COPY-8"}, .reports = {"confidential-copies-block"}}},
      {"pageable_upload",
       "cudaMemcpyAsync from pageable memory, in the held stream",
       [](Props& p) { copy_in_held_stream(p, p.device, p.pageable.data()); },
       {.clauses = {"COPY-7"}, .remedy = "hidden_wait.pinned_copy", .advice = use_pinned}},
      {"pageable_download",
       "cudaMemcpyAsync to pageable memory, in the held stream",
       [](Props& p) { copy_in_held_stream(p, p.pageable.data(), p.device); },
       {.clauses = {"COPY-7"}, .remedy = "hidden_wait.pinned_copy", .advice = use_pinned},
       true},
  };
}

void call_beside_waiting_kernel(const Call& call) {
  Props props;
  const Gate gate(props.held);
  must_return(call.what, [&] { call.make(props); });
  // A call can also return at once, and make later work wait in its place.
  const Marker later(props.other);
  must_happen(fmt::format("a kernel launched after {}", call.what), [&] { return later.has_run(); },
              {props.other});
  gate.assume_shut();
}

void launch_beside_blocked_thread(const Call& call) {
  Props props;
  const Flag calling;
  std::future<void> caller;
  const Gate gate(props.held);
  caller = on_another_thread([&] {
    CUDA_CHECK(cudaSetDevice(0));
    calling.set();
    call.make(props);
  });
  assume(poll_until([&] { return calling.value() != 0; }, {}, patience()), "the first thread did not start");
  if (caller.wait_for(2 * settling_time()) != std::future_status::timeout) {
    caller.get();
    conclude(Outcome::skip, fmt::format("needs {} to wait for the GPU", call.what));
  }

  must_return(fmt::format("a launch, while another thread is in {}", call.what), [&] {
    props.other.launch(kernels::store, Flag(), 1U);
    props.other.finish();
  });
  gate.assume_shut();
  gate.open();
  caller.get();
}

[[maybe_unused]] const bool calls_declared = [] {
  for (Call& call : calls()) {
    if (call.details.remedy.empty()) call.details.remedy = after_release;
    if (call.details.advice.empty())
      call.details.advice = "Make the call before the kernel starts to wait, or after its release.";
    declare(Kind::hazard, fmt::format("hidden_wait.{}", call.name),
            fmt::format("A kernel that waits for the host does not hold up {}.", call.what), call.details,
            [call] { call_beside_waiting_kernel(call); });
    if (!call.with_second_thread) continue;
    declare(Kind::hazard, fmt::format("hidden_wait.{}_and_second_thread", call.name),
            fmt::format("A second thread can still run a kernel while the first is in {}.", call.what),
            call.details, [call] { launch_beside_blocked_thread(call); });
  }
  return true;
}();

GUARANTEE(hidden_wait, calls_after_release,
          "Each call of this area returns beside a kernel that needs nothing more from the host.",
          {.clauses = {"FP-4"}}) {
  for (const Call& call : calls()) {
    if (!std::ranges::all_of(call.details.needs, [](const Need& need) { return need.met(); })) continue;
    Props props;
    props.held.launch(kernels::work_for, fresh_deadline(), nanoseconds(2ms), Flag());
    {
      const PointUnderTest point(call.what, patience());
      call.make(props);
    }
    EXPECT_TRUE(Marker(props.held).arrives()) << "after " << call.what;
  }
}

}  // namespace
}  // namespace headway
