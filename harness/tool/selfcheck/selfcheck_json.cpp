// The selfcheck.json format. Only what was seen is read back: the conclusions are drawn afresh.

#include <fmt/format.h>

#include "harness/base/support/json.hpp"
#include "harness/tool/selfcheck/selfcheck.hpp"

namespace headway {
namespace {

Json trial_to_json(const Selfcheck& check, const Trial& trial) {
  const Assessment found = check.assess(trial);
  Json json = {{"name", trial.injection.name}, {"proof", found.proof}};
  if (trial.injection.kind == InjectionKind::legal) {
    json["violations"] = found.violations;
    json["unmet"] = found.unmet;
  } else {
    json["caught_by"] = found.caught_by;
  }
  json["inconclusive"] = found.inconclusive;
  json["errors"] = found.errors;
  json["seconds"] = to_milliseconds_precision(trial.seconds);
  json.update(trial.injection);
  Json& seen = json["seen"] = Json::object();
  for (const auto& [name, sighting] : trial.seen)
    seen[name] = {{"outcome", sighting.outcome}, {"where", sighting.where}};
  return json;
}

Trial trial_from(const Json& json) {
  Trial trial{.injection = json.get<Injection>(), .seconds = Seconds(defaulted<double>(json, "seconds"))};
  for (const auto& [name, sighting] : required<std::map<std::string, Json>>(json, "seen"))
    trial.seen[name] = {required<Outcome>(sighting, "outcome"), defaulted<std::string>(sighting, "where")};
  return trial;
}

Selfcheck selfcheck_from(const Json& json) {
  if (!json.contains("defects"))
    throw InputError("not the output of `headway selfcheck`: 'defects' is missing");
  if (const int format = required<int>(json, "format"); format != selfcheck_format)
    throw InputError(fmt::format("this Headway reads format {}, not {}", selfcheck_format, format));
  Selfcheck check{.version = defaulted<std::string>(json, "version"),
                  .started = defaulted<std::string>(json, "started"),
                  .platform = required<Fingerprint>(json, "platform"),
                  .full = defaulted<bool>(json, "full"),
                  .guarantees = required<std::map<std::string, Names>>(json, "guarantees"),
                  .not_run = defaulted<Names>(json, "not_run"),
                  .stopped_after = defaulted<std::string>(json, "stopped_after"),
                  .digest = defaulted<std::string>(json, "digest")};
  for (const char* list : {"legal", "defects"}) {
    for (const Json& trial : required<std::vector<Json>>(json, list))
      check.add(reading(list, [&] { return trial_from(trial); }));
  }
  return check;
}

}  // namespace

void to_json(Json& json, const Selfcheck& check) {
  json = {{"format", selfcheck_format},
          {"version", check.version},
          {"started", check.started},
          {"digest", null_if_empty(check.digest)},
          {"platform", check.platform},
          {"full", check.full},
          {"complete", check.not_run.empty() && check.stopped_after.empty()},
          {"seconds", to_milliseconds_precision(check.seconds())},
          {"stopped_after", null_if_empty(check.stopped_after)},
          {"not_run", check.not_run},
          {"never_failed", check.never_failed()},
          {"defects", Json::array()},
          {"legal", Json::array()},
          {"guarantees", check.guarantees}};
  for (const Trial& trial : check.trials)
    json[trial.injection.kind == InjectionKind::legal ? "legal" : "defects"].push_back(
        trial_to_json(check, trial));
}

Selfcheck load_selfcheck(const std::filesystem::path& path) {
  const Json json = read_json_file(path);
  return reading(to_text(path), [&] { return selfcheck_from(json); });
}

}  // namespace headway
