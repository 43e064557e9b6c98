#pragma once

#include <string>
#include <vector>

#include "harness/model/decision.hpp"

// Data for tests to start from.
namespace headway::sample {

/// A headless Linux server, but for `changes`.
Fingerprint machine(const Facts& changes = {});

/// One attempt.
Result result(const std::string& scenario, Outcome outcome, Verdict verdict, Kind kind = Kind::guarantee);

/// A complete run on `machine()`, of a catalog that holds just these scenarios.
Run run(const std::vector<Result>& attempts);

std::string results_json(const Run& run);

}  // namespace headway::sample
