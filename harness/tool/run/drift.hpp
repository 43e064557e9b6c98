#pragma once

#include "harness/model/results.hpp"
#include "harness/tool/expectations/platforms.hpp"

// A run can outlast the platform files or the driver that it began with.
namespace headway {

/// Of all that can decide a verdict on this machine, so that an edited comment or another machine's entry
/// does not count.
std::string digest_of_expectations(const Platforms& platforms, const Catalog& catalog,
                                   const Fingerprint& machine);

/// Holds the results against today's platform files. A verdict can only get worse.
void judge_again(Run& run, const Platforms& platforms);

/// Empty if the driver is the same. Other facts may come and go, as a display does when it sleeps.
std::vector<std::string> driver_changes(const Fingerprint& now, const Fingerprint& before);

/// For results that may be of either of two drivers. A failure is kept.
void owe_again_what_passed(Run& run);

}  // namespace headway
