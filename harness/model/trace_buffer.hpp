#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <optional>

#include "harness/model/traced_call.hpp"

// The file that a traced process maps and `headway` reads. It has one size however long the process runs, and
// is whole at every instant, so it needs no flush and outlives SIGKILL. All zeros is its empty state.
namespace headway::tracer {

/// Names the folder in which each process makes its buffer, as `<process id>.<anything>`.
inline constexpr const char* folder_variable = "HEADWAY_TRACE_FOLDER";
/// Set to 1, it makes the tracer hold work back as a batching driver does.
inline constexpr const char* batching_variable = "HEADWAY_TRACE_BATCHING";
/// Appears in the folder just before the program is killed, so that no stream is left waiting for a flush.
inline constexpr const char* release_name = "release";

/// On the steady clock, which all processes share.
using Nanoseconds = std::int64_t;
/// An offset into TraceBuffer::texts. Zero is the empty text.
enum class TextId : std::uint32_t {};
/// An index into TraceBuffer::stacks. Zero is the empty stack.
enum class StackId : std::uint32_t {};

constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15;
  return hash ^ (hash >> 32U);
}

/// One call. diagnose::Call explains the members.
struct Entry {
  std::uint64_t sequence = 0;
  Nanoseconds began = 0;
  Nanoseconds ended = 0;  ///< Zero until it returns.
  std::uint64_t event = 0;
  std::uint64_t blocks = 0;
  std::uint32_t resident_blocks = 0;
  std::uint32_t thread = 0;
  std::uint32_t context = 0;
  std::uint32_t stream = 0;
  TextId name{};
  TextId kernel{};
  StackId stack{};
  StackId function{};
  CallResult result{};
  Operation operation{};
  StreamKind stream_kind{};
  Pageable pageable{};
  std::uint8_t first_launch = 0;
};

/// An entry with a checksum. No writer ever waits; one that is overtaken, read midway or killed leaves an
/// entry that reads as empty.
class SealedEntry {
 public:
  void store(const Entry& entry) {
    const auto words = std::bit_cast<Words>(entry);
    for (std::size_t at = 0; at < words.size(); ++at)
      std::atomic_ref(words_[at]).store(words[at], std::memory_order_relaxed);
    std::atomic_ref(seal_).store(seal_of(words), std::memory_order_release);
  }

  void clear() { std::atomic_ref(seal_).store(0, std::memory_order_relaxed); }

  /// For a copy of the buffer, which nobody is writing.
  [[nodiscard]] std::optional<Entry> load() const {
    return seal_ == seal_of(words_) ? std::optional(std::bit_cast<Entry>(words_)) : std::nullopt;
  }

 private:
  static_assert(std::has_unique_object_representations_v<Entry>, "padding would spoil the checksum");
  using Words = std::array<std::uint64_t, sizeof(Entry) / sizeof(std::uint64_t)>;

  static std::uint64_t seal_of(const Words& words) {
    std::uint64_t seal = 1;
    for (const std::uint64_t word : words) seal = mix(seal, word);
    return seal | 1U;
  }

  Words words_;
  std::uint64_t seal_;
};

struct Header {
  static constexpr std::uint64_t this_format = 0x31'43'45'52'59'41'57'48;  // "HWAYREC1"

  std::uint64_t format;  ///< Written last.
  std::uint64_t calls;
  Nanoseconds last_submission;
  std::uint32_t forked_from;
  TextId program;
  TextId environment;  ///< Lines of NAME=VALUE.
  TextId problem;
  Tracing tracing;
  std::uint8_t imitates_batching;
  SealedEntry failure;
};

struct ThreadSlot {
  std::uint32_t id;  ///< Zero while the slot is free.
  TextId name;
  SealedEntry latest;
  SealedEntry polling;
  SealedEntry host_function;
};

/// Kept apart from the ring, so that a kernel that has been waiting for an hour is not forgotten.
struct StreamSlot {
  SealedEntry last_work;
  SealedEntry last_sync;
  SealedEntry last_device_sync;  ///< In the slot of the context's legacy stream.
};

struct CodeAddress {
  TextId module;
  std::uint32_t offset;
};

inline constexpr std::size_t deepest_stack = 24;
inline constexpr std::size_t most_stacks = 8192;
inline constexpr std::size_t most_streams = 1024;

struct TraceBuffer {
  Header header;
  std::array<ThreadSlot, 512> threads;
  std::array<StreamSlot, most_streams> streams;
  std::array<SealedEntry, 8192> ring;  ///< Twice the deepest launch queue.
  std::array<std::array<CodeAddress, deepest_stack>, most_stacks> stacks;
  std::array<char, std::size_t{1} << 20U> texts;
};

}  // namespace headway::tracer
