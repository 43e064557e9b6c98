#include "harness/tool/diagnose/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "harness/tool/diagnose/hazards.hpp"
#include "harness/tool/diagnose/phrases.hpp"

namespace headway::diagnosis {
namespace {

struct Match {
  hazards::Hazard hazard;
  std::string evidence;
  Certainty certainty = Certainty::likely;
};

using Fit = std::optional<Match>;

/// A thread that is stuck, or a process that is idle, and the work that may be the reason.
struct Stall {
  const Situation& situation;
  const Stance& stance;
  const Call& call;
  WorkList ahead;
  WorkList on_device;

  [[nodiscard]] bool blocked_in(Operation operation) const {
    return stance.activity == Activity::in_call && call.operation == operation;
  }
  [[nodiscard]] std::string work(const Work& piece) const {
    return placed_work_phrase(situation.process, *piece.call);
  }
  [[nodiscard]] Match fits(const hazards::Hazard& hazard, const std::string& detail) const {
    return {hazard, fmt::format("Thread {} {}. {}", stance.thread->id,
                                stance_phrase(situation.process, stance), detail)};
  }
  /// Fits only if there is work that could hold the call up.
  [[nodiscard]] Fit behind(const WorkList& list, const hazards::Hazard& hazard,
                           std::string_view detail = "") const {
    const Work* holder = first_holder(list);
    if (holder == nullptr) return std::nullopt;
    return fits(hazard, fmt::format("{}Before it, {} is not known to have finished.", detail, work(*holder)));
  }
};

int number_in(const std::string& text, int otherwise) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number > 0 ? number : otherwise;
}

// Calls that were not meant to wait.

Fit blocking_launch(const Stall& stall) {
  if (!stall.blocked_in(Operation::launch) ||
      number_in(stall.situation.variable("CUDA_LAUNCH_BLOCKING"), 0) != 1)
    return std::nullopt;
  return stall.fits(hazards::launch_blocking, "CUDA_LAUNCH_BLOCKING is 1.");
}

Fit lazy_load(const Stall& stall) {
  if (stall.blocked_in(Operation::load)) return stall.behind(stall.on_device, hazards::module_load);
  if (!stall.blocked_in(Operation::launch) || !stall.call.first_launch ||
      stall.situation.variable("CUDA_MODULE_LOADING") == "EAGER") {
    return std::nullopt;
  }
  const Work* holder = first_holder(stall.on_device);
  const bool beside = holder != nullptr && holder->call->stream != stall.call.stream;
  return stall.behind(stall.on_device, beside ? hazards::cold_setter : hazards::first_launch,
                      "This is the kernel's first launch. ");
}

Fit hidden_wait(const Stall& stall) {
  if (stall.blocked_in(Operation::free)) return stall.behind(stall.on_device, hazards::free_device);
  if (stall.blocked_in(Operation::free_host)) return stall.behind(stall.on_device, hazards::free_host);
  if (stall.blocked_in(Operation::set_limit)) return stall.behind(stall.on_device, hazards::set_limit);
  if (stall.blocked_in(Operation::allocate)) return stall.behind(stall.on_device, hazards::allocate);
  if (stall.blocked_in(Operation::allocate_host))
    return stall.behind(stall.on_device, hazards::allocate_host);
  return std::nullopt;
}

/// Frameworks make a blocking copy out of an Async one and a sync. Pinned memory would only move that wait.
bool synced_after_last_time(const Process& process, const Call& copy) {
  const auto from_there = [&](const Call& call) {
    return call.stack == copy.stack && call.name == copy.name;
  };
  const auto last = std::ranges::find_if(process.calls.rbegin(), process.calls.rend(), from_there);
  if (copy.stack == 0 || last == process.calls.rend()) return false;
  const auto next = std::ranges::find(last.base(), process.calls.end(), last->thread, &Call::thread);
  return next != process.calls.end() && next->operation == Operation::stream_sync &&
         next->stream == last->stream;
}

Fit pageable_copy(const Stall& stall) {
  if (!stall.blocked_in(Operation::copy) || stall.call.pageable == Pageable::neither ||
      synced_after_last_time(stall.situation.process, stall.call)) {
    return std::nullopt;
  }
  return stall.call.pageable == Pageable::source
             ? stall.behind(stall.ahead, hazards::pageable_upload, "Its source is pageable. ")
             : stall.behind(stall.ahead, hazards::pageable_download, "Its destination is pageable. ");
}

Fit full_queue(const Stall& stall) {
  // About 1,000 launches fit by default, and a quarter of that in the smallest queue.
  constexpr std::size_t fewest_to_fill = 200;
  if (stall.stance.activity != Activity::in_call || !submits(stall.call.operation) ||
      awaits(stall.call.operation) || stall.ahead.size() < fewest_to_fill) {
    return std::nullopt;
  }
  const std::size_t most_that_fit =
      std::size_t{1024} * number_in(stall.situation.variable("CUDA_SCALE_LAUNCH_QUEUES"), 1);
  if (stall.ahead.size() > most_that_fit) {
    return stall.fits(
        hazards::full_queue,
        fmt::format("No sync has followed the {} submissions ahead of it. That is more "
                    "than a queue holds, so the oldest have finished, and the one at its head is not known.",
                    stall.ahead.size()));
  }
  return stall.behind(stall.ahead, hazards::full_queue,
                      fmt::format("Up to {} submissions are queued ahead of it. ", stall.ahead.size()));
}

// Waits that were meant, for work that does not end.

Fit legacy_dependency(const Stall& stall) {
  const auto fits = [&](const Call& later, const Work& holder) {
    return stall.fits(
        later.stream.kind == StreamKind::legacy ? hazards::legacy_waits : hazards::waits_for_legacy,
        fmt::format("With no event between them, {} waits for {}, which is not known to have finished.",
                    placed_work_phrase(stall.situation.process, later), stall.work(holder)));
  };
  const auto streams = by_stream(stall.ahead);
  std::map<StreamId, const Work*> holders;
  for (const auto& [stream, list] : streams) holders[stream] = first_holder(list);

  for (const Work* piece : stall.ahead) {
    for (const Work* earlier : piece->implied) {
      const Work* holder = earlier->finished ? nullptr : holders[earlier->call->stream];
      // Recording an event in the legacy stream is how programs time the others, and releases nobody.
      if (holder != nullptr && holder <= earlier && piece->call->operation != Operation::record_event)
        return fits(*piece->call, *holder);
    }
  }
  if (!stall.blocked_in(Operation::blocking_copy) || stall.call.stream.kind != StreamKind::legacy)
    return std::nullopt;
  for (const auto& [stream, holder] : holders) {
    if (holder != nullptr && (stream.kind == StreamKind::blocking || stream.kind == StreamKind::per_thread))
      return fits(stall.call, *holder);
  }
  return std::nullopt;
}

Fit shared_connection(const Stall& stall) {
  constexpr int default_connections = 8;
  const auto connections = static_cast<std::size_t>(
      number_in(stall.situation.variable("CUDA_DEVICE_MAX_CONNECTIONS"), default_connections));
  const auto streams = by_stream(stall.on_device);
  // A kernel with nothing behind it leaves its connection free.
  std::vector<const Work*> holders;
  for (const auto& [stream, list] : streams) {
    const Work* holder = first_holder(list);
    if (holder != nullptr && (holder != list.back() || holder->call->operation == Operation::value_wait))
      holders.push_back(holder);
  }
  if (stall.ahead.empty() || streams.size() <= connections || holders.size() < connections)
    return std::nullopt;

  const Work& first = **std::ranges::min_element(holders);
  const auto& if_one = first.call->operation == Operation::value_wait ? hazards::value_wait_on_one_connection
                                                                      : hazards::one_connection;
  return stall.fits(
      connections == 1 ? if_one : hazards::shared_connection,
      fmt::format("{} streams have unfinished work, and CUDA_DEVICE_MAX_CONNECTIONS is {}. In {} of "
                  "them work is held back, first by {}.",
                  streams.size(), connections, holders.size(), stall.work(first)));
}

Fit value_wait(const Stall& stall) {
  const Work* holder = first_holder(stall.ahead);
  if (holder == nullptr || holder->call->operation != Operation::value_wait) return std::nullopt;
  return stall.behind(stall.ahead, hazards::value_wait);
}

bool is_made_for_any_grid(std::string_view kernel) {
  constexpr auto libraries = std::to_array<std::string_view>({"at::native::", "cub::", "thrust::", "cupy_"});
  const std::string_view name = kernel.substr(0, kernel.find_first_of("<("));
  return std::ranges::any_of(libraries, [&](std::string_view mark) {
    return name.find(mark) != std::string_view::npos;
  });
}

Fit oversized_grid(const Stall& stall) {
  // Most grids are larger than what is resident. So this needs a program that had to be stopped, and few
  // suspects.
  constexpr std::size_t most_suspects = 4;
  std::set<std::size_t> kernels;
  const Work* suspect = nullptr;
  for (const Work* piece : stall.ahead) {
    const Call& launch = *piece->call;
    if (can_hold(launch.operation)) kernels.insert(launch.kernel);
    if (launch.resident_blocks == 0 || launch.blocks <= launch.resident_blocks) continue;
    if (is_made_for_any_grid(kernel_of(stall.situation.process, launch))) continue;
    // A grid that was meant to fit misses by less than one that was not.
    if (suspect == nullptr || launch.blocks < suspect->call->blocks) suspect = piece;
  }
  if (suspect == nullptr || kernels.size() > most_suspects ||
      stall.situation.trace.state == ProgramState::running)
    return std::nullopt;
  return stall.fits(
      hazards::oversized_grid,
      fmt::format("Before it, {} is not known to have finished. It has {} blocks, of which {} fit on "
                  "the GPU at once.",
                  stall.work(*suspect), suspect->call->blocks, suspect->call->resident_blocks));
}

Fit unflushed(const Stall& stall) {
  const Process& process = stall.situation.process;
  if (!process.imitates_batching && !stall.situation.trace.platform_batches) return std::nullopt;
  const Call* first = nullptr;
  for (const Call& call : process.calls) {
    if (awaits(call.operation)) {
      first = nullptr;
    } else if (first == nullptr && submits(call.operation) && call.result == CallResult::success) {
      first = &call;
    }
  }
  if (first == nullptr) return std::nullopt;
  return stall.fits(hazards::unflushed,
                    fmt::format("No query or sync has followed {}.", placed_work_phrase(process, *first)));
}

using Rule = Fit (*)(const Stall&);

Fit first_fit(const Stall& stall, std::initializer_list<Rule> rules) {
  for (const Rule rule : rules) {
    if (Fit fit = rule(stall)) return fit;
  }
  return std::nullopt;
}

Stall stall_of(const Situation& situation, const Stance& stance) {
  const Call& call = *stance.call;
  const Backlog& backlog = situation.backlog;
  if (stance.activity == Activity::outside)
    return {situation, stance, call, backlog.unfinished(), backlog.unfinished()};
  // Loading a library and freeing memory need no current context.
  return {situation, stance, call, backlog.ahead_of(call),
          call.stream.context == 0 ? backlog.unfinished() : backlog.unfinished_in(call.stream.context)};
}

// The process as a whole.

Fit stuck_host_function(const Situation& situation) {
  const auto running = std::ranges::find_if(situation.stances, [](const Stance& stance) {
    return stance.stuck && stance.activity == Activity::in_host_function;
  });
  if (running == situation.stances.end()) return std::nullopt;
  const Stall stall = stall_of(situation, *running);

  WorkList queued = situation.backlog.unfinished();
  std::erase_if(queued, [](const Work* piece) { return piece->call->operation != Operation::host_function; });
  if (const auto streams = by_stream(queued); streams.size() > 1) {
    return stall.fits(hazards::host_functions_in_turn,
                      fmt::format("{} streams have host functions that are not known to have run.",
                                  streams.size()));
  }
  for (const Stance& other : situation.stances) {
    if (other.stuck && other.activity != Activity::in_host_function) {
      return stall.fits(hazards::host_function_and_sync,
                        fmt::format("Thread {} {}.", other.thread->id,
                                    stance_phrase(situation.process, other)));
    }
  }
  return stall.fits(hazards::host_functions_in_turn, "No thread is waiting for it in CUDA.");
}

/// For a driver that runs host functions unwatched.
Fit awaited_host_function(const Stall& stall) {
  const bool watched = std::ranges::any_of(stall.situation.process.threads, [](const Thread& thread) {
    return thread.host_function || !thread.latest;
  });
  const Work* holder = first_holder(stall.ahead);
  if (watched || holder == nullptr || holder->call->operation != Operation::host_function)
    return std::nullopt;
  return stall.behind(stall.ahead, hazards::host_function_and_sync);
}

Fit watchdog(const Situation& situation) {
  const Process& process = situation.process;
  if (!process.failure || process.failure->result != CallResult::launch_timeout) return std::nullopt;
  std::string evidence =
      fmt::format("{} returned CUDA_ERROR_LAUNCH_TIMEOUT.", call_phrase(process, *process.failure));
  if (const Work* holder = first_holder(situation.backlog.unfinished_in(process.failure->stream.context)))
    evidence +=
        fmt::format(" The oldest unfinished work was {}.", placed_work_phrase(process, *holder->call));
  return Match{hazards::watchdog, evidence, Certainty::proven};
}

Fit use_after_fork(const Situation& situation) {
  const Process& process = situation.process;
  if (process.forked_from == 0) return std::nullopt;
  const std::string forked = fmt::format("Process {} was forked after process {} had started CUDA.",
                                         process.id, process.forked_from);
  for (const Call& call : process.calls) {
    // A child that only exits still runs its parent's destructors, whose calls fail and harm nothing.
    const bool wants_work = submits(call.operation) || call.operation == Operation::start ||
                            call.operation == Operation::allocate ||
                            call.operation == Operation::allocate_host;
    if (wants_work && call.result == CallResult::not_initialized) {
      return Match{hazards::use_after_fork,
                   fmt::format("{} Its {} failed to initialize CUDA (error 3).", forked,
                               call_phrase(process, call)),
                   Certainty::proven};
    }
  }
  const auto stuck = std::ranges::find_if(situation.stances, &Stance::stuck);
  if (!situation.stalled || stuck == situation.stances.end()) return std::nullopt;
  return stall_of(situation, *stuck).fits(hazards::use_after_fork, forked);
}

/// One cause holds up many threads, so the rules go from the most telling to the least, and the first ends
/// it.
Fit cause_of_stall(const Situation& situation) {
  if (Fit fit = stuck_host_function(situation)) return fit;
  std::vector<Stall> stalls;
  for (const Stance& stance : situation.stances) {
    constexpr std::size_t most_stalls = 64;
    if (stance.stuck && stalls.size() < most_stalls) stalls.push_back(stall_of(situation, stance));
  }
  // The longest goes first: a free or a load blocks the calls that other threads make after it.
  for (const Stall& stall : stalls) {
    if (Fit fit = first_fit(stall, {blocking_launch, lazy_load, hidden_wait, pageable_copy, full_queue}))
      return fit;
  }
  for (const Stall& stall : stalls) {
    if (Fit fit = first_fit(stall, {awaited_host_function, legacy_dependency, shared_connection, value_wait,
                                    oversized_grid})) {
      return fit;
    }
  }
  return std::nullopt;
}

/// A thread that watches memory for a kernel's result is outside CUDA, but so is one that has other things to
/// do. Work that nobody awaits is no sign of a stall, unless it is known to be held back.
Fit cause_of_idleness(const Situation& situation) {
  const Stance& latest = situation.stances.back();
  if (latest.call == nullptr) return std::nullopt;
  return unflushed(stall_of(situation, latest));
}

Finding finding_of(const Match& match, const Trace& trace) {
  const hazards::Hazard& hazard = match.hazard;
  Finding finding{std::string(hazard.scenario), match.certainty, match.evidence, std::string(hazard.cause),
                  std::string(hazard.advice)};
  for (const Experiment& experiment : trace.experiments) {
    if (experiment.change != hazard.cure || experiment.fate != Fate::finishes) continue;
    finding.certainty = Certainty::proven;
    finding.evidence += fmt::format(" The program finishes with {}.", phrase(experiment.change));
  }
  return finding;
}

}  // namespace

std::optional<Finding> apply_rules(const Situation& situation) {
  Fit fit = use_after_fork(situation);
  if (!fit) fit = watchdog(situation);
  if (!fit && situation.stalled) fit = cause_of_stall(situation);
  if (!fit && situation.idle) fit = cause_of_idleness(situation);
  if (!fit) return std::nullopt;
  return finding_of(*fit, situation.trace);
}

}  // namespace headway::diagnosis
