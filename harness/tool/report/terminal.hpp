#pragma once

#include <string>

#include "harness/model/decision.hpp"
#include "harness/tool/coverage/coverage.hpp"
#include "harness/tool/expectations/platforms.hpp"

// Results as plain text. Whatever came from a file or another program is made printable here.
namespace headway::terminal {

/// A line for each row, with the cells in columns.
std::string aligned(const std::vector<std::vector<std::string>>& rows);

/// "hang, as expected"; with repeats, "pass x9, wrong x1: VIOLATION".
std::string verdict_line(const Result& result, const RunOptions& options);

/// What was expected, what was seen and where, and how to see it again.
std::string explanation(const Result& result, const std::string& rerun_command);

/// Whether a reader should see the explanation.
bool needs_attention(const Result& result, const RunOptions& options);

/// The counts, what needs attention or was skipped, and the decision.
std::string summary(const Run& run);

std::string fingerprint(const Fingerprint& facts);

std::string expectation(const Scenario& scenario, const std::optional<Expectation>& expected);

std::string catalog(const std::vector<Scenario>& scenarios);

std::string coverage(const Coverage& covered);
std::string coverage_totals(const Coverage& coverage);

/// "batch/pass (p)": the file's most general entry for the scenario, marked unless it is measured.
std::string recorded_outcomes(const PlatformFile& file, const Scenario& scenario);

/// A table of what each platform file records for each hazard.
std::string recorded_platforms(const Platforms& platforms, const std::vector<Scenario>& scenarios);

}  // namespace headway::terminal
