#pragma once

#include "harness/worker/explore/generator.hpp"

namespace headway::explore {

/// The body of a scenario: runs generated programs until its time is up or one breaks a promise, which it
/// then shrinks. It is inconclusive if no edge was tested.
void run_campaign(const Mix& mix);

}  // namespace headway::explore
