#pragma once

#include <cstddef>
#include <iterator>
#include <random>
#include <utility>

namespace headway {

/// Random choices that a seed repeats on every standard library, which the distributions do not promise.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  std::size_t below(std::size_t limit) { return engine_() % limit; }
  bool one_in(std::size_t chances) { return below(chances) == 0; }

  template <class Items>
  auto pick(const Items& items) {
    return items[below(std::size(items))];
  }

  template <class Items>
  void shuffle(Items& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::mt19937 engine_;
};

}  // namespace headway
