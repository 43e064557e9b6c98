#pragma once

#include <span>

#include "harness/shim/tracer/linux/texts.hpp"

namespace headway::tracer {

/// Says where each call came from.
///
/// Unwinding takes many microseconds, so it is done once for each path through the program, noting where on
/// the stack each return address lay. A later call came the same way if they all lie there again.
class Stacks {
 public:
  Stacks(TraceBuffer& buffer, Texts& texts, TextId program)
      : buffer_(buffer), texts_(texts), program_(program) {}

  /// The calling thread's stack. `hint` is any value that the same path always gives.
  StackId here(std::uint64_t hint);
  /// A stack of one frame, at the start of a function.
  StackId of_function(const void* function);

  struct Path {
    std::atomic<bool> ready;
    std::size_t depth;
    std::array<std::uint32_t, deepest_stack> places;  ///< In words above the frame of `here`.
    std::array<std::uintptr_t, deepest_stack> returns;
  };

 private:
  [[nodiscard]] StackId id_of(const Path& path) const;
  void publish(Path& path, std::span<const std::uintptr_t> addresses);

  TraceBuffer& buffer_;
  Texts& texts_;
  TextId program_;
  Table<Path, most_stacks - 1> paths_;
};

}  // namespace headway::tracer
