#include "harness/tool/diagnose/experiments.hpp"

#include <algorithm>

#include "harness/base/os/os.hpp"
#include "harness/tool/diagnose/changes.hpp"
#include "harness/tool/diagnose/diagnosis.hpp"
#include "harness/tool/diagnose/symbols.hpp"

namespace headway::diagnosis {
namespace {

Experiment judge_experiment(Change change, Trace trace) {
  // Only the tracer can imitate batching. The other changes are the driver's to make.
  if (change == Change::batching && std::ranges::none_of(trace.processes, &Process::imitates_batching))
    return {change, Fate::untried};
  if (!diagnose(trace).findings.empty()) add_symbols(trace);
  const Diagnosis diagnosis = diagnose(trace);
  return {change, fate_of(trace, diagnosis), diagnosis.findings};
}

}  // namespace

std::vector<Experiment> run_experiments(const Command& command, const Watch& watch, const Trace& by_default,
                                        const std::function<void(Change)>& announce) {
  // A change may well cause a hang, so these runs always have a limit.
  const Watch limited{.timeout = watch.timeout.value_or(Seconds(10) + 5 * by_default.seconds),
                      .stall_after = watch.stall_after};
  std::vector<Experiment> experiments;
  for (std::size_t index = 0; index < names_of(Change{}).size() && !os::interrupted(); ++index) {
    const auto change = static_cast<Change>(index);
    announce(change);
    Command changed = command;
    changed.streams = Streams::captured;
    changed.environment[setting_of(change).variable] = setting_of(change).value;
    Trace trace = run_traced(changed, limited);
    if (trace.state != ProgramState::interrupted)
      experiments.push_back(judge_experiment(change, std::move(trace)));
  }
  return experiments;
}

}  // namespace headway::diagnosis
