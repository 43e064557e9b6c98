#include "harness/worker/litmus/hunt.hpp"

namespace headway {
namespace {

/// On a loaded machine each round takes a time slice, so the clock alone would leave too few. The host's
/// rounds are the smallest by far.
int fewest_passes(const Room& room) { return room.placement == kernels::Placement::host ? 12 : 4; }

enum class Draw : std::uint8_t { trial, nudge, pass };

/// The clock decides how many numbers each use takes, so each has a sequence of its own.
std::mt19937 dice_for(const Hunt& hunt, Draw draw) {
  std::seed_seq seeds{hunt.seed, static_cast<std::uint32_t>(hunt.room.placement),
                      static_cast<std::uint32_t>(draw)};
  return std::mt19937(seeds);
}

void credit(LitmusVariant& variant, const LitmusCount& count, const kernels::Stress& stress) {
  if (count.weak != 0 && !variant.first_weak) variant.first_weak = stress;
  variant.count += count;
}

/// Random settings take turns with small changes to the best so far.
Dials search_dials(const Hunt& hunt, LitmusVariant& guide) {
  std::mt19937 trials = dice_for(hunt, Draw::trial);
  std::mt19937 nudges = dice_for(hunt, Draw::nudge);
  Dials best(trials);
  double best_rate = 0;
  const auto end = from_now(hunt.time / 2);
  for (int trial = 0; trial < 2 * fewest_passes(hunt.room) || Clock::now() < end; ++trial) {
    const Dials dials = best_rate > 0 && trial % 2 == 1 ? best.nudged(nudges) : Dials(trials);
    const kernels::Stress stress = dials.stress(hunt.room);
    const LitmusCount count = hunt.play(guide.form, stress, 2);
    // A twin's count is of the stresses that all forms met, but no forbidden outcome may be lost.
    if (guide.forbidden) credit(guide, count, stress);
    if (count.per_second(count.weak) <= best_rate) continue;
    best = dials;
    best_rate = count.per_second(count.weak);
  }
  return best;
}

}  // namespace

LitmusCount& LitmusCount::operator+=(const LitmusCount& more) {
  launched += more.launched;
  instances += more.instances;
  weak += more.weak;
  time += more.time;
  return *this;
}

// What provokes one form best need not be what would break another, so every second pass is at random.
kernels::Stress Hunt::run(std::vector<LitmusVariant>& variants) const {
  const kernels::Stress best = search_dials(*this, variants.front()).stress(room);
  std::mt19937 dice = dice_for(*this, Draw::pass);
  const auto end = from_now(time / 2);
  for (int pass = 0; pass < fewest_passes(room) || Clock::now() < end; ++pass) {
    const kernels::Stress stress = pass % 2 == 0 ? best : Dials(dice).stress(room);
    for (LitmusVariant& variant : variants) credit(variant, play(variant.form, stress, 1), stress);
  }
  return best;
}

}  // namespace headway
