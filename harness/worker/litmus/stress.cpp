#include "harness/worker/litmus/stress.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace headway {
namespace {

using kernels::Placement;
using kernels::Stress;

/// The settings whose best values differ between placements. A value that is listed twice comes up more
/// often.
struct DialRanges {
  using Four = std::array<unsigned, 4>;

  Four thinning;
  Four line_up;
  Four noise;
  Four noise_words;
};

// Within a block, weak outcomes are rare, and were first seen in a thin grid behind scattered writes.
// The host is met best by a warp that does not look for it, since each look crosses the bus.
DialRanges dial_ranges_for(Placement placement) {
  constexpr unsigned all = Room::scratch_words;
  if (placement == Placement::block)
    return {{1, 4, 4, 8}, {0, 32, 32, 32}, {0, 4, 4, 8}, {2048, all, all, all}};
  if (placement == Placement::host) return {{1, 1, 1, 1}, {0, 0, 0, 32}, {0, 0, 0, 1}, {128, 2048, all, all}};
  return {{1, 1, 2, 4}, {0, 32, 32, 32}, {0, 0, 1, 4}, {128, 2048, all, all}};
}

Stress fitted(Stress stress, const Room& room) {
  const bool with_host = room.placement == Placement::host;
  const unsigned crews = with_host ? 1 : std::min(stress.blocks, Room::most_blocks) / room.roles;
  stress.blocks = std::max(crews, 1U) * room.roles;
  stress.shuffle %= stress.blocks;
  // A lone team needs more steps to be worth its launch.
  if (with_host) stress.steps *= 4;
  const unsigned step_words = room.teams(stress) * kernels::lanes * std::ranges::max(stress.strides);
  stress.steps = std::min(stress.steps, (with_host ? Room::host_words : Room::device_words) / step_words);
  return stress;
}

}  // namespace

unsigned Room::warps_in_block() const { return placement == Placement::host ? 1 : kernels::warps_in_block; }

unsigned Room::teams(const Stress& stress) const { return stress.blocks * warps_in_block() / roles; }

Dials::Dials(std::mt19937& dice) { std::ranges::generate(dials_, std::ref(dice)); }

Dials Dials::nudged(std::mt19937& dice) const {
  Dials next = *this;
  const std::size_t turned = dice() % dials_.size();
  next.dials_.at(turned) = static_cast<std::uint32_t>(dice());
  return next;
}

Stress Dials::stress(const Room& room) const {
  std::size_t dial = 0;
  const auto any = [&] { return dials_.at(dial++); };
  const auto one_of = [&](const DialRanges::Four& values) { return values.at(any() % values.size()); };
  const DialRanges ranges = dial_ranges_for(room.placement);
  return fitted({.blocks = room.blocks / one_of(ranges.thinning),
                 .steps = one_of({4, 8, 16, 16}),
                 .strides = {one_of({1, 1, 2, 8}), one_of({1, 1, 2, 8})},
                 .shuffle = any(),
                 .host_role = any() % room.roles,
                 .line_up = one_of(ranges.line_up),
                 .tries = one_of({1, 1, 4, 16}),
                 .skew = one_of({0, 0, 256, 1024}),
                 .jitter = one_of({0, 64, 256, 1024}),
                 .noise = one_of(ranges.noise),
                 .noise_op = any() % 4 == 0 ? kernels::Op::read : kernels::Op::write,
                 .noise_words = one_of(ranges.noise_words),
                 .seed = any()},
                room);
}

Stress no_stress(const Room& room) { return fitted({.blocks = room.blocks, .steps = 16}, room); }

std::string describe(const Stress& stress) {
  return fmt::format(
      "blocks {}, steps {}, strides {} and {}, shuffle {}, host role {}, line-up {}, tries {}, skew {}, "
      "jitter {}, noise {} {} in {} words, dice {}",
      stress.blocks, stress.steps, stress.strides[0], stress.strides[1], stress.shuffle, stress.host_role,
      stress.line_up, stress.tries, stress.skew, stress.jitter, stress.noise,
      stress.noise_op == kernels::Op::read ? "reads" : "writes", stress.noise_words, stress.seed);
}

}  // namespace headway
