// The stream-ordered allocator.

#include "harness/worker/scenario/graph.hpp"
#include "harness/worker/scenario/scenario.hpp"

namespace headway {
namespace {

constexpr std::size_t block_bytes = std::size_t{32} << 20U;

/// Pooled memory that is freed in the stream that allocated it.
class Pooled {
 public:
  explicit Pooled(const Stream& stream) : stream_(stream) {
    CUDA_CHECK(cudaMallocAsync(&memory_, block_bytes, stream));
  }
  Pooled(const Stream& stream, cudaMemPool_t pool) : stream_(stream) {
    CUDA_CHECK(cudaMallocFromPoolAsync(&memory_, block_bytes, pool, stream));
  }
  Pooled(const Pooled&) = delete;
  Pooled& operator=(const Pooled&) = delete;
  ~Pooled() { CUDA_CLEANUP(cudaFreeAsync(memory_, stream_)); }

  [[nodiscard]] unsigned* data() const { return static_cast<unsigned*>(memory_); }

 private:
  cudaStream_t stream_;
  void* memory_ = nullptr;
};

GUARANTEE(allocator, usable_in_order,
          "Memory allocated behind held work serves later work in that stream, and in one ordered after it.",
          {.clauses = {"ALLOC-1"}, .needs = {needs::memory_pools}}) {
  const Stream owner;
  const Stream reader;
  const Gate gate(owner);
  const Pooled memory(owner);
  owner.launch(kernels::store, memory.data(), 7U);
  order(owner, reader);
  const Flag seen;
  reader.launch(kernels::copy, memory.data(), seen);
  order(reader, owner);

  EXPECT_TRUE(gate.orders(Marker(reader, seen)));
  EXPECT_EQ(seen.value(), 7U);
}

GUARANTEE(allocator, free_waits_its_turn,
          "Work queued ahead of a free keeps its buffer, though another stream is eager to reuse it.",
          {.clauses = {"ALLOC-2"}, .needs = {needs::memory_pools}}) {
  const Stream owner;
  const Stream rival;
  std::optional<Pooled> memory(std::in_place, owner);
  owner.launch(kernels::store, memory->data(), 7U);
  const Gate gate(owner);
  const Flag seen;
  owner.launch(kernels::copy, memory->data(), seen);
  memory.reset();

  const Pooled reused(rival);
  rival.launch(kernels::store, reused.data(), 13U);
  poll_until([&] { return rival.idle(); }, {}, patience());  // it may be made to wait for the free
  gate.assume_shut();
  gate.open();
  must_finish("the owner's stream", owner);
  EXPECT_EQ(seen.value(), 7U);
}

void allocate_behind_held_free([[maybe_unused]] std::size_t pool_limit) {
  cudaMemPoolProps properties{.allocType = cudaMemAllocationTypePinned,
                              .location = {.type = cudaMemLocationTypeDevice}};
#if CUDART_VERSION >= 12020
  properties.maxSize = pool_limit;
#endif
  cudaMemPool_t pool = nullptr;
  CUDA_CHECK(cudaMemPoolCreate(&pool, &properties));
  const Stream held;
  const Stream other;
  std::optional<Pooled> first(std::in_place, held, pool);
  const Gate gate(held);
  first.reset();

  std::optional<Pooled> second;
  must_return("cudaMallocFromPoolAsync", [&] { second.emplace(other, pool); });
  const Marker marker(other);
  must_happen("a kernel behind an allocation that reuses another stream's memory",
              [&] { return marker.has_run(); }, {other});
  gate.assume_shut();
}

constexpr Need pool_limits{"a runtime and a driver of CUDA 12.2, to limit a pool's size",
                           [] { return needs::cuda_version() >= 12020; }};

HAZARD(allocator, reuse_in_full_pool,
       "With its pool exhausted, an allocation still does not tie its stream to a held one.",
       {.clauses = {"ALLOC-5"},
        .remedy = "allocator.reuse_in_roomy_pool",
        .advice = "Leave the pool room to grow.",
        .needs = {needs::memory_pools, pool_limits}}) {
  allocate_behind_held_free(block_bytes);
}

HAZARD(allocator, reuse_in_roomy_pool,
       "With room in its pool, an allocation does not tie its stream to a held one.",
       {.clauses = {"ALLOC-5"},
        .remedy = "allocator.usable_in_order",
        .advice = "Do not let one stream's progress depend on another's running beside it.",
        .needs = {needs::memory_pools}}) {
  allocate_behind_held_free(0);
}

}  // namespace
}  // namespace headway
