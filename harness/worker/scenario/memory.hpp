#pragma once

#include <atomic>
#include <cstring>
#include <span>
#include <vector>

#include "harness/worker/scenario/context.hpp"
#include "harness/worker/scenario/stream.hpp"

namespace headway {

/// A word in mapped pinned memory, zero at first. Reading it takes no CUDA call, and so flushes nothing.
class Flag {
 public:
  operator kernels::Word*() const { return word_; }

  /// For CUDA calls that write it.
  [[nodiscard]] void* address() const { return const_cast<unsigned*>(word_); }

  [[nodiscard]] unsigned value() const {
    const unsigned seen = *word_;
    std::atomic_thread_fence(std::memory_order_acquire);
    return seen;
  }

  void set(unsigned value = 1) const {
    std::atomic_thread_fence(std::memory_order_release);
    *word_ = value;
  }

 private:
  kernels::Word* word_ = new_mapped_word();
};

/// A free may wait for the work that uses its memory, but need not.
inline void await_users() { CUDA_CLEANUP(cudaDeviceSynchronize()); }

/// Zeroed, mapped pinned memory. Freeing waits for the GPU, so declare it ahead of any gate.
template <class Value>
class Pinned {
 public:
  explicit Pinned(std::size_t count = 1) {
    void* memory = nullptr;
    CUDA_CHECK(cudaHostAlloc(&memory, count * sizeof(Value), cudaHostAllocMapped));
    values_ = {static_cast<Value*>(std::memset(memory, 0, count * sizeof(Value))), count};
  }
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned() {
    await_users();
    CUDA_CLEANUP(cudaFreeHost(values_.data()));
  }

  [[nodiscard]] Value* data() const { return values_.data(); }
  [[nodiscard]] std::span<Value> values() const { return values_; }
  [[nodiscard]] std::size_t bytes() const { return values_.size_bytes(); }

 private:
  std::span<Value> values_;
};

/// Zeroed device memory. Freeing waits for the GPU, so declare it ahead of any gate.
template <class Value>
class OnDevice {
 public:
  explicit OnDevice(std::size_t count = 1) : count_(count) {
    void* memory = nullptr;
    CUDA_CHECK(cudaMalloc(&memory, bytes()));
    values_ = static_cast<Value*>(memory);
    CUDA_CHECK(cudaMemsetAsync(values_, 0, bytes(), control_stream()));
    Stream::borrowed(control_stream()).finish();
  }
  explicit OnDevice(const std::vector<Value>& values) : OnDevice(values.size()) {
    copy(values_, values.data());
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() {
    await_users();
    CUDA_CLEANUP(cudaFree(values_));
  }

  [[nodiscard]] Value* data() const { return values_; }
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] std::size_t bytes() const { return count_ * sizeof(Value); }

  /// Waits for no stream: finish the work that writes them first.
  [[nodiscard]] std::vector<Value> read() const {
    std::vector<Value> values(count_);
    copy(values.data(), values_);
    return values;
  }

 private:
  void copy(Value* to, const Value* from) const {
    CUDA_CHECK(cudaMemcpyAsync(to, from, bytes(), cudaMemcpyDefault, control_stream()));
    Stream::borrowed(control_stream()).finish();
  }

  std::size_t count_;
  Value* values_ = nullptr;
};

}  // namespace headway
