#include "harness/tool/diagnose/gather/crowds.hpp"

#include <algorithm>
#include <ranges>

#include "harness/tool/diagnose/frames.hpp"

namespace headway::diagnosis::gdb {
namespace {

using Code = std::map<Address, Instruction>;
using Stretch = std::ranges::subrange<Code::const_iterator>;

/// Without the predicate ahead of it.
bool is_any(const Instruction& instruction, std::initializer_list<std::string_view> opcodes) {
  std::string_view text = instruction.text;
  if (text.starts_with('@')) text.remove_prefix(text.find(' ') + 1);
  text = text.substr(0, text.find(' '));
  return std::ranges::any_of(opcodes, [&](std::string_view glob) { return glob_matches(glob, text); });
}

bool is_barrier(const Instruction& one) { return is_any(one, {"BAR.SYNC*", "BAR.RED*", "UCGABAR_WAIT*"}); }

/// A volatile load of shared memory looks like any other, so it counts only in a loop that does little else.
bool polls(const Instruction& one, const Stretch& loop) {
  constexpr std::ptrdiff_t tight = 24;
  return is_any(one, {"LD*.STRONG*", "LD*.MMIO*", "LD*.CV*", "ATOM*", "SYNCS.PHASECHK*", "CALL*"}) ||
         (is_any(one, {"LDS", "LDS.*"}) && std::ranges::distance(loop) <= tight);
}

bool polls(const Stretch& loop) {
  return std::ranges::any_of(loop, [&](const auto& entry) { return polls(entry.second, loop); });
}

/// The barrier at which a thread that does not move is held. It may have run a few instructions past that, or
/// be waiting just ahead of it for its own warp.
std::optional<Stretch> barrier_near(const Code& code, Code::const_iterator at) {
  constexpr int reach = 16;
  const bool awaits_warp = is_any(at->second, {"WARPSYNC*", "BSYNC*"});
  auto near = at;
  for (int step = 0; step < reach; ++step) {
    if (awaits_warp ? std::next(near) == code.end() : near == code.begin()) break;
    std::advance(near, awaits_warp ? 1 : -1);
    if (is_barrier(near->second)) return Stretch(near, std::next(near));
    if (is_any(near->second, {"BRA*", "EXIT", "RET*", "ST*", "ATOM*", "LDG*"})) break;
  }
  return is_barrier(at->second) ? std::optional(Stretch(at, std::next(at))) : std::nullopt;
}

/// The smallest that polls, or else the smallest.
std::optional<Stretch> loop_around(const Code& code, Code::const_iterator at) {
  constexpr Address longest = 0x4000;
  std::optional<Stretch> best;
  const auto weight = [](const Stretch& loop) {
    return std::pair(!polls(loop), std::ranges::distance(loop));
  };
  for (auto end = at; end != code.end() && end->first - at->first < longest; ++end) {
    const std::size_t target = end->second.text.rfind("0x");
    if (!is_any(end->second, {"BRA*"}) || target == std::string::npos) continue;
    const auto start = code.find(std::strtoull(&end->second.text[target], nullptr, 16));
    if (start == code.end() || start->first > at->first) continue;
    const Stretch loop(start, std::next(end));
    if (!best || weight(loop) < weight(*best)) best = loop;
  }
  return best;
}

/// Of the user's lines in a stretch, the one nearest to its function's own. Inlined helpers have others.
template <class Counts>
std::optional<Frame> line_in(const Stretch& stretch, const Frame& own, const Counts& counts) {
  const Instruction* best = nullptr;
  const auto distance = [&](const Instruction& one) {
    return std::tuple(!one.is_own, last_part_of(one.file) != last_part_of(own.file),
                      std::abs(one.line - own.line));
  };
  for (const Instruction& one : stretch | std::views::values) {
    if (one.line == 0 || is_library_source(one.file) || !counts(one)) continue;
    if (best == nullptr || distance(one) < distance(*best)) best = &one;
  }
  return best == nullptr ? std::nullopt : std::optional(Frame{.file = best->file, .line = best->line});
}

/// Where a whole loop is a library's, the user's line that takes its result.
std::optional<Frame> line_after(const Code& code, const Stretch& stretch) {
  constexpr int reach = 64;
  for (const auto& [address, one] : Stretch(stretch.end(), code.end()) | std::views::take(reach)) {
    if (one.line > 0 && !is_library_source(one.file)) return Frame{.file = one.file, .line = one.line};
  }
  return std::nullopt;
}

class Census {
 public:
  Census(const Kernel& before, const Kernel& after, const Session& second)
      : before_(before), after_(after), second_(second) {}

  std::vector<Crowd> crowds() && {
    // Those with a backtrace go first, since the first of each crowd gives it its line.
    for (const bool traced : {true, false}) {
      for (const auto& [address, stop] : before_.stops) {
        if ((backtrace_of(address) != nullptr) == traced) add(address, stop);
      }
    }
    // Threads that move are what the others wait for.
    std::ranges::stable_sort(crowds_, std::greater(), [](const Crowd& crowd) {
      return std::tuple(crowd.posture == Posture::spinning, crowd.posture == Posture::looping, crowd.threads);
    });
    return std::move(crowds_);
  }

 private:
  /// Null also if it is another kernel's, as after a change of focus that failed.
  [[nodiscard]] const Backtrace* backtrace_of(Address address) const {
    const auto found = second_.backtraces.find(address);
    const bool fits = found != second_.backtraces.end() && !found->second.frames.empty() &&
                      is_same_kernel(found->second.frames.back().function, before_.name);
    return fits ? &found->second : nullptr;
  }

  [[nodiscard]] std::pair<Posture, std::optional<Stretch>> posture_at(Address address,
                                                                      const Stop& stop) const {
    const auto at = second_.code.find(address);
    if (at == second_.code.end()) return {};
    const auto later = after_.stops.find(address);
    const bool unmoved = later != after_.stops.end() && later->second.threads == stop.threads;
    if (const auto barrier = unmoved ? barrier_near(second_.code, at) : std::nullopt)
      return {Posture::at_barrier, barrier};
    const auto loop = loop_around(second_.code, at);
    if (loop && polls(*loop)) return {Posture::spinning, loop};
    if (unmoved && is_any(at->second, {"WARPSYNC*", "BSYNC*"})) return {Posture::awaiting_warp, std::nullopt};
    return {loop ? Posture::looping : Posture::unknown, loop};
  }

  [[nodiscard]] Crowd locate(Posture posture, const std::optional<Stretch>& stretch, Address address,
                             const Stop& stop) const {
    const Backtrace* backtrace = backtrace_of(address);
    const Stack frames = backtrace != nullptr ? backtrace->frames : Stack{stop.place};
    const Frame& own = frames.at(backtrace != nullptr ? backtrace->inlined : 0);
    const Frame sampled = users_first(frames).front();
    const auto counts = [&](const Instruction& one) {
      return posture != Posture::spinning || polls(one, *stretch);
    };
    std::optional<Frame> line = stretch ? line_in(*stretch, own, counts) : std::nullopt;
    // With only -lineinfo, a backtrace has at most two of the frames that were inlined into each other.
    if (!line && stretch && (sampled.library || sampled.line == 0)) line = line_after(second_.code, *stretch);
    Crowd crowd{.posture = posture,
                .place = line.value_or(Frame{.file = sampled.file, .line = sampled.line})};
    // The kernel's own line says more only if the whole stretch lies in a function that it called.
    const Frame& outermost = frames.back();
    const bool is_in_stretch = stretch && std::ranges::any_of(*stretch, [&](const auto& entry) {
                                 return entry.second.line == outermost.line &&
                                        last_part_of(entry.second.file) == last_part_of(outermost.file);
                               });
    if (frames.size() > 1 && !outermost.library && outermost.line > 0 && outermost.line != crowd.place.line &&
        !is_in_stretch)
      crowd.caller = Frame{.file = outermost.file, .line = outermost.line};
    return crowd;
  }

  void add(Address address, const Stop& stop) {
    const auto [posture, stretch] = posture_at(address, stop);
    const auto [known, fresh] =
        crowd_of_.emplace(std::pair(posture, stretch ? stretch->front().first : address), 0);
    if (fresh) {
      const Crowd crowd = locate(posture, stretch, address, stop);
      const auto same = std::ranges::find_if(crowds_, [&](const Crowd& other) {
        return other.posture == crowd.posture && other.place.file == crowd.place.file &&
               other.place.line == crowd.place.line;
      });
      known->second = same - crowds_.begin();
      if (same == crowds_.end()) crowds_.push_back(crowd);
    }
    crowds_[known->second].threads += stop.threads;
  }

  const Kernel& before_;
  const Kernel& after_;
  const Session& second_;
  std::vector<Crowd> crowds_;
  std::map<std::pair<Posture, Address>, std::size_t> crowd_of_;
};

std::uint64_t threads_in(const Kernel& kernel) {
  std::uint64_t threads = 0;
  for (const Stop& stop : kernel.stops | std::views::values) threads += stop.threads;
  return threads;
}

RunningKernel compare_kernel(const Kernel& before, const Kernel& after, const Session& second) {
  RunningKernel kernel{.name = before.name,
                       .moving = before.resident != after.resident || threads_in(before) != threads_in(after),
                       .blocks = before.grid[0] * before.grid[1] * before.grid[2],
                       .crowds = Census(before, after, second).crowds()};
  std::uint64_t started = 0;
  for (const auto& [first, last] : after.resident) {
    kernel.resident_blocks += last - first + 1;
    started = std::max(started, last + 1);
  }
  // GPUs start blocks in their order. Where there is room, those that are missing have ended.
  if (after.has_every_multiprocessor && kernel.resident_blocks % after.multiprocessors == 0 && started > 0 &&
      started < kernel.blocks)
    kernel.unstarted_blocks = kernel.blocks - started;
  return kernel;
}

}  // namespace

Look compare_sessions(const Session& first, const Session& second) {
  Look look;
  for (const auto& [launch, before] : first.kernels) {
    const auto after = second.kernels.find(launch);
    if (after == second.kernels.end()) {
      look.passing.push_back(before.name);
    } else {
      look.kernels.push_back(compare_kernel(before, after->second, second));
    }
  }
  for (const auto& [launch, after] : second.kernels) {
    if (!first.kernels.contains(launch)) look.passing.push_back(after.name);
  }
  return look;
}

}  // namespace headway::diagnosis::gdb
