#pragma once

// For the host code of a scenario: GUARANTEE, HAZARD, streams, gates, markers and the shared kernels.

#include "harness/worker/scenario/graph.hpp"
#include "harness/worker/scenario/scenario.hpp"
