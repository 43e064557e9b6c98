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
  Stacks(TraceBuffer& buffer, Texts& texts);

  [[nodiscard]] bool are_shallow() const { return deepest_ < deepest_stack; }

  /// The calling thread's stack. `hint` is any value that the same path always gives.
  StackId here(std::uint64_t hint);
  /// A stack of one frame, at the start of a function.
  StackId of_function(const void* function);

  struct Path {
    std::atomic<bool> ready;
    std::uint32_t depth;
    struct Return {
      std::size_t place;  ///< In words above the frame of `here`.
      std::uintptr_t address;
    };
    std::array<Return, deepest_stack> returns;
  };

 private:
  [[nodiscard]] StackId id_of(const Path& path) const;
  void publish(Path& path, std::span<const std::uintptr_t> addresses);

  TraceBuffer& buffer_;
  Texts& texts_;
  TextId program_;
  std::size_t deepest_;
  Table<Path, most_stacks - 1> paths_;
};

}  // namespace headway::tracer
