#pragma once

#include "harness/model/results.hpp"

namespace headway {

/// Throws an InputError that names the first two things in the run that cannot both be true.
void check_consistent(const Run& run);

}  // namespace headway
