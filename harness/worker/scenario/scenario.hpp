#pragma once

// The one header that a scenario file needs, besides its kernels'.

#include <fmt/core.h>

#include "harness/worker/core/declare.hpp"
#include "harness/worker/core/tell.hpp"
#include "harness/worker/scenario/check.hpp"
#include "harness/worker/scenario/context.hpp"
#include "harness/worker/scenario/gate.hpp"
#include "harness/worker/scenario/memory.hpp"
#include "harness/worker/scenario/needs.hpp"
#include "harness/worker/scenario/progress.hpp"
#include "harness/worker/scenario/stream.hpp"
#include "kernels/values.hpp"
#include "kernels/waits.hpp"

namespace headway {

using namespace std::chrono_literals;

}  // namespace headway
