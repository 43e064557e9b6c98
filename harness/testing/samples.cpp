#include "harness/testing/samples.hpp"

#include "harness/base/support/json.hpp"

namespace headway::sample {

Fingerprint machine(const Facts& changes) {
  Facts facts = changes;
  facts.insert({{"os", "linux"},
                {"driver", "580.178.04"},
                {"driver_model", "native"},
                {"cuda_runtime", "12.9"},
                {"gpu", "NVIDIA H200"},
                {"architecture", "hopper"},
                {"compute_capability", "9.0"},
                {"multiprocessors", "132"},
                {"display", "headless"},
                {"watchdog", "false"},
                {"compute_mode", "default"},
                {"mps", "false"}});
  Fingerprint fingerprint;
  for (const auto& [key, value] : facts) fingerprint.set(key, value);
  return fingerprint;
}

Result result(const std::string& scenario, Outcome outcome, Verdict verdict, Kind kind) {
  return {.scenario = {.name = scenario, .kind = kind},
          .seen = {.outcome = outcome},
          .verdict = verdict,
          .counts = {{outcome, 1}}};
}

Run run(const std::vector<Result>& attempts) {
  Run whole{.platform = machine(), .complete = true};
  for (const Result& attempt : attempts) whole.add(attempt);
  for (const Result& result : whole.results) whole.catalog.scenarios.push_back(result.scenario.name);
  return whole;
}

std::string results_json(const Run& run) { return to_json_document(run); }

}  // namespace headway::sample
