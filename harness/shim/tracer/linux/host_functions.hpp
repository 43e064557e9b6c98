#pragma once

#include <array>
#include <atomic>
#include <tuple>
#include <utility>

namespace headway::tracer {

/// Stand-ins for the program's host functions, which show when those run. Each makes a `Watch`
/// from the original's address and its last argument, and calls the original. They have no state for each
/// launch, so nothing leaks if a launch never runs, and the program's own argument passes untouched.
template <class Watch, class... Parameters>
class StandIns {
 public:
  using Function = void (*)(Parameters...);

  /// Once the stand-ins have run out, further functions stay as they are.
  static Function for_function(Function original) {
    static constexpr auto stand_ins = []<std::size_t... index>(std::index_sequence<index...>) {
      return std::array{&stand_in<index>...};
    }(std::make_index_sequence<count>());

    for (std::size_t index = 0; index < count && original != nullptr; ++index) {
      Function found = nullptr;
      if (originals[index].compare_exchange_strong(found, original) || found == original)
        return stand_ins[index];
    }
    return original;
  }

 private:
  static constexpr std::size_t count = 32;
  static inline std::array<std::atomic<Function>, count> originals{};

  template <std::size_t index>
  static void stand_in(Parameters... parameters) {
    const Function original = originals[index];
    const Watch watch(reinterpret_cast<const void*>(original),
                      std::get<sizeof...(Parameters) - 1>(std::tie(parameters...)));
    original(parameters...);
  }
};

}  // namespace headway::tracer
