#include "harness/tool/selfcheck/trials.hpp"

namespace headway {
namespace {

Run try_injection(const Trials& trials, const SessionSettings& settings, bool full) {
  const Injection& injection = *settings.injection;
  std::vector<Scenario> plan = trials.suite.catalog.scenarios();
  if (!full || injection.kind != InjectionKind::legal)
    std::erase_if(plan, [&](const Scenario& scenario) { return !injection.concerns(scenario); });
  RunOptions options = trials.options;
  options.long_tier |= full;

  const RunFolder folder(trials.folder / to_path(injection.name));
  Session session(trials.suite, trials.platforms, folder, settings);
  session.begin(plan, options);
  for (const Scenario& scenario : plan) {
    if (!session.run().stopped_after.empty()) break;
    if (session.attempt(scenario).seen.outcome == Outcome::wrong && injection.conditional) {
      session.narrow_to({});
      break;
    }
  }
  session.finish();
  return session.run();
}

}  // namespace

void Trials::run(const std::vector<Injection>& injections, Selfcheck& check,
                 const std::function<void(const Trial&)>& on_trial) const {
  SessionSettings injected = settings;
  injected.holder = std::make_shared<AttachedHolder>(suite.probe, settings.device);
  for (const Injection& injection : injections) {
    injected.injection = injection;
    const Run tried = try_injection(*this, injected, check.full);
    const Trial trial = trial_of(injection, tried);
    check.add(trial);
    if (!tried.stopped_after.empty()) check.stopped_after = tried.stopped_after + " under " + injection.name;
    on_trial(trial);
    if (!check.stopped_after.empty()) return;
  }
}

}  // namespace headway
