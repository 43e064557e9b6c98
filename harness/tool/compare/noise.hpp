#pragma once

#include "harness/model/results.hpp"

namespace headway {

/// A seed, or a count that follows from the seed and the time spent. No change in one is news.
bool is_incidental(const Measure& measure);

/// A litmus test's flag of power, where it rests on so few weak outcomes that the next run may see none.
bool is_chance_power(std::string_view name, const std::map<std::string, Measure>& measures);

/// Whether two single samples of a measure differ by more than chance explains. Its unit picks the rule.
bool moved_beyond_noise(const Measure& before, const Measure& after);

}  // namespace headway
