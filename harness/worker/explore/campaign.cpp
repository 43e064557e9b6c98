#include "harness/worker/explore/campaign.hpp"

#include <fmt/core.h>

#include <deque>
#include <variant>

#include "harness/base/os/os.hpp"
#include "harness/model/scenario.hpp"
#include "harness/worker/explore/executor.hpp"
#include "harness/worker/explore/reproducer.hpp"
#include "harness/worker/explore/shrinker.hpp"
#include "harness/worker/explore/witness.hpp"
#include "harness/worker/scenario/progress.hpp"

namespace headway::explore {
namespace {

using namespace std::chrono_literals;

constexpr Seconds time_to_find_another = 1s;
constexpr Seconds time_to_shrink = 8s;

struct Prepared {
  explicit Prepared(Program program) : plan(std::move(program)) {}

  Plan plan;
  Script script{plan};
};

struct Found {
  Program program;
  std::variant<Violation, CallFailed> fault;
};

/// Runs programs one after another, beside the other lanes.
struct Lane {
  Executor executor;
  std::function<Program(const PowerCount&)> next_program;
  PowerCount tested;
  std::atomic<std::uint64_t> programs = 0;
  std::atomic<std::uint64_t> calls = 0;
  std::uint64_t abandoned = 0;  ///< Programs in which the host had to end a wait for a value.
  std::optional<Found> found;
  Program attempted;

  Lane(const Features& features, const Contexts& contexts, const kernels::Deadline& deadline,
       Executor::OnHang on_hang)
      : executor(features, contexts, deadline, std::move(on_hang)) {}

  void run(const std::function<bool()>& go_on) {
    auto current = std::make_unique<Prepared>(next_program(tested));
    try {
      do {
        executor.submit(current->plan, current->script);
        // The GPU is still busy with the last episodes.
        auto next = std::make_unique<Prepared>(next_program(tested));
        const auto seen = executor.finish();
        if (seen) judge(current->plan, *seen);
        if (!seen) ++abandoned;
        current = std::move(next);
      } while (!found && go_on());
    } catch (const CallFailed& failed) {
      found = {current->plan.program, failed};
    }
  }

  /// What one program leaves in its streams and events must not help another to fail, since a reproducer has
  /// none of that.
  std::optional<Violation> attempt(const Plan& plan) {
    if (plan.program != attempted) executor.drop_handles();
    attempted = plan.program;
    const Script script(plan);
    executor.submit(plan, script);
    const auto seen = executor.finish();
    return seen ? first_violation(plan, *seen) : std::nullopt;
  }

  /// A failure that needs what an earlier program left behind cannot be shrunk, so this looks a little
  /// further for one that stands alone. Empty if it finds none.
  std::optional<Found> failure_that_recurs() {
    const auto end = from_now(time_to_find_another);
    while (found && std::holds_alternative<Violation>(found->fault) && Clock::now() < end) {
      const Plan plan(found->program);
      for (int runs = 0; runs < 3; ++runs) {
        if (const auto violation = attempt(plan)) return {{plan.program, *violation}};
      }
      found.reset();
      run([&] { return Clock::now() < end; });
    }
    return std::nullopt;
  }

  Shrunk shrink_what_it_found() {
    step("shrinking a program that failed");
    const Found first = *found;
    try {
      const Found best = failure_that_recurs().value_or(first);
      return shrink(best.program, std::get<Violation>(best.fault), std::bind_front(&Lane::attempt, this),
                    time_to_shrink);
    } catch (const CallFailed&) {
      return {first.program, std::get<Violation>(first.fault)};
    }
  }

  void judge(const Plan& plan, const Sightings& seen) {
    ++programs;
    calls += count_calls(plan.program);
    if (const auto violation = first_violation(plan, seen)) {
      found = {plan.program, *violation};
    } else {
      tested.add(plan, seen);
    }
  }
};

Failure failure_of(const Shrunk& shrunk) {
  const Plan plan(shrunk.program);
  const Witness witness = witness_of(plan, shrunk.violation);
  Failure failure{witness.clause, witness.summary, shrunk.program, shrunk.repeated};
  failure.reproducer = write_reproducer(failure, shrunk.violation, shrunk.rare ? 60s : 3s);
  return failure;
}

Failure unshrunk_failure(std::string clause, std::string summary, const Program& program) {
  Failure failure{std::move(clause), std::move(summary), program};
  failure.reproducer = write_reproducer(failure, std::nullopt, 10s);
  return failure;
}

std::string describe_call(const CallFailed& failed) {
  if (!failed.form) return "a call after the program's last";
  return fmt::format("{} ({})", name_of(*failed.form),
                     failed.step == 0 ? "before or after the steps" : fmt::format("step {}", failed.step));
}

class Campaign {
 public:
  explicit Campaign(const Mix& mix) : wanted_(replay_ ? features_of(*replay_) : wanted_by(mix)) {
    Features features = features_of_this_gpu();
    features.insert(contexts_.features().begin(), contexts_.features().end());
    // The executor makes them, or skips the scenario.
    if (wanted_.contains(Feature::semaphores)) features.insert(Feature::semaphores);
    if (replay_) {
      for (const Feature feature : wanted_) {
        if (!features.contains(feature)) conclude(Outcome::skip, fmt::format("needs {}", name_of(feature)));
      }
    } else if (wanted_.contains(Feature::green_contexts) || wanted_.contains(Feature::second_context)) {
      if (contexts_.features().empty()) conclude(Outcome::skip, "needs green contexts or a second context");
      measure("kinds_of_context", static_cast<double>(1 + contexts_.features().size()), "per run");
    }
    const auto seed =
        static_cast<unsigned>(std::stoul(os::environment_variable(seed_variable).value_or("1")));
    const kernels::Deadline bound = separate_deadline(duration_ + time_to_shrink + 1min);
    for (unsigned index = 0; index < (replay_ ? 1 : mix.lanes); ++index) {
      Lane& lane = lanes_.emplace_back(features, contexts_, bound,
                                       [this](const Program& program) { report_hang(program); });
      if (replay_) {
        lane.next_program = [this](const PowerCount&) { return *replay_; };
      } else {
        lane.next_program = std::bind_front(&Generator::next, Generator(mix, features, (seed * 16) + index));
      }
    }
  }

  void run() {
    run_lanes();
    if (hung_) conclude(Outcome::hang, "a generated program");  // its failure has been sent
    Exploration result = counts();
    for (const Lane& lane : lanes_) result += {.power = lane.tested.power()};
    measure("calls_per_second", static_cast<double>(result.calls) / result.seconds, "per second");
    measure("tested_edges_per_second", static_cast<double>(result.tested_edges()) / result.seconds,
            "per second");
    explored(result);
    for (Lane& lane : lanes_) {
      if (lane.found) report(std::move(result), lane);
    }
    assume(!replay_, "the saved failure did not recur");
    std::uint64_t abandoned = 0;
    for (const Lane& lane : lanes_) abandoned += lane.abandoned;
    if (abandoned != 0) measure("abandoned_programs", static_cast<double>(abandoned), "per run");
    // Each took as long as hundreds of others, so even a few mean that most of the time tested nothing.
    assume(2 * patience() * static_cast<double>(abandoned) <
               duration_ * static_cast<double>(lanes_.size()) / 2,
           "waits for values kept deadlocking, which CUDA allows");
    assume(!result.power.empty(), "no work was ever seen pending behind a hold");
  }

 private:
  static std::optional<Program> program_to_replay() {
    const std::string path = os::environment_variable(replay_variable).value_or("");
    return path.empty() ? std::nullopt : std::optional(load_failing_program(to_path(path)));
  }

  /// The features that have to be made.
  static Features wanted_by(const Mix& mix) {
    Features wanted;
    if (mix.green_contexts != 0) wanted.insert(Feature::green_contexts);
    if (mix.second_context != 0) wanted.insert(Feature::second_context);
    if (mix.semaphore != 0) wanted.insert(Feature::semaphores);
    return wanted;
  }

  [[nodiscard]] Exploration counts() const {
    Exploration all{.seconds = to_milliseconds_precision(since(start_) + 1ms)};
    for (const Lane& lane : lanes_) all += {lane.programs, lane.calls};
    return all;
  }

  void run_lanes() {
    step("generated programs");
    start_ = Clock::now();
    std::atomic<bool> over = false;
    const auto run_lane = [&](Lane& lane) {
      auto next_news = from_now(1s);
      lane.run([&] {
        if (hung_) return false;
        if (&lane == &lanes_.front() && Clock::now() >= next_news) {
          explored(counts() += {.power = lane.tested.power()});  // the other lanes are still adding to theirs
          next_news = from_now(1s);
        }
        return !over && since(start_) < duration_;
      });
      over = true;
    };
    std::vector<std::future<void>> others;
    for (std::size_t index = 1; index < lanes_.size(); ++index) {
      others.push_back(on_another_thread([&, index] {
        check(cudaSetDevice(0), "cudaSetDevice");
        run_lane(lanes_[index]);
      }));
    }
    run_lane(lanes_.front());
    for (auto& other : others) other.get();
    // The main thread does the shrinking, and the failure may depend on not being there.
    for (Lane& lane : lanes_) {
      if (!lane.found || &lane == &lanes_.front()) continue;
      for (Step& one : lane.found->program.steps) one.thread = std::max<std::uint8_t>(one.thread, 1);
    }
  }

  [[noreturn]] void report(Exploration result, Lane& lane) {
    const Found found = *lane.found;
    if (const auto* failed = std::get_if<CallFailed>(&found.fault)) {
      const std::string call = describe_call(*failed);
      // These two say nothing of the program.
      if (failed->status == cudaErrorMemoryAllocation || failed->status == cudaErrorLaunchTimeout)
        check(failed->status, call);
      result.failure =
          unshrunk_failure("", call + " returned " + cudaGetErrorName(failed->status), found.program);
    } else {
      // It is sent ahead, in case this driver does not let the shrinking end.
      const auto& violation = std::get<Violation>(found.fault);
      result.failure = failure_of({found.program, violation});
      explored(result);
      violated_ = result.failure->headline();
      result.failure = failure_of(lane.shrink_what_it_found());
    }
    explored(result);
    conclude(Outcome::wrong, result.failure->headline());
  }

  /// The lane's own thread is stuck in CUDA. Unless it waits for a semaphore, only a kill can end this.
  void report_hang(const Program& program) {
    hung_ = true;
    if (violated_.empty()) {
      Exploration result = counts();
      result.failure = unshrunk_failure("FP-4", "the program never ended", program);
      explored(result);
    } else {
      find(Outcome::wrong, violated_);
    }
    static const PointUnderTest point("a generated program", 0s, Rescue::impossible);
  }

  static Seconds duration() {
    const auto variable = [](const char* name, const char* otherwise) {
      const std::string text = os::environment_variable(name).value_or("");
      return Seconds(std::stod(text.empty() ? otherwise : text));
    };
    return variable(seconds_variable, "1.25") + variable(soak_variable, "0");
  }

  Seconds duration_ = duration();
  Clock::time_point start_ = Clock::now();
  std::optional<Program> replay_ = program_to_replay();
  Features wanted_;
  Contexts contexts_{wanted_};
  std::string violated_;
  std::atomic<bool> hung_ = false;
  std::deque<Lane> lanes_;
};

}  // namespace

void run_campaign(const Mix& mix) { Campaign(mix).run(); }

}  // namespace headway::explore
