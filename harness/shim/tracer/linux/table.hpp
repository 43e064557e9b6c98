#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "harness/model/trace_buffer.hpp"

namespace headway::tracer {

inline std::uint64_t bits_of(const void* handle) { return reinterpret_cast<std::uintptr_t>(handle); }

/// A fixed-size map from hashes that never locks, allocates or forgets. Threads share its values.
template <class Value, std::size_t size>
class Table {
 public:
  /// The first value under the hash that `accept` takes, or else a fresh one, for which `accept` is not
  /// called. Null where the table is too crowded.
  template <class Accept>
  Value* find(std::uint64_t hash, const Accept& accept) {
    constexpr std::size_t most_probes = 64;
    const std::uint64_t key = hash | 1U;
    for (std::size_t probe = 0; probe < most_probes; ++probe) {
      const std::size_t at = ((hash >> 1U) + probe) % size;
      std::uint64_t found = keys_[at].load(std::memory_order_relaxed);
      if (found == 0 && keys_[at].compare_exchange_strong(found, key)) return &values_[at];
      if (found == key && accept(values_[at])) return &values_[at];
    }
    return nullptr;
  }

  Value* find(std::uint64_t hash) {
    return find(hash, [](const Value& /*any*/) { return true; });
  }

  [[nodiscard]] std::size_t index_of(const Value& value) const { return &value - values_.data(); }

 private:
  std::array<std::atomic<std::uint64_t>, size> keys_{};
  std::array<Value, size> values_{};
};

}  // namespace headway::tracer
