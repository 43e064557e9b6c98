#pragma once

#include "harness/model/injection.hpp"

namespace headway::inject {

/// Keeps the load up until this process is killed, for an hour at most. Once it is up, and then many times a
/// second, a dot goes to standard output.
void keep_up(Load load);

}  // namespace headway::inject
