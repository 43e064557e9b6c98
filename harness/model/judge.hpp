#pragma once

#include <optional>

#include "harness/model/results.hpp"

namespace headway {

Verdict judge(Kind kind, Outcome outcome, const std::optional<Expectation>& expected);

}  // namespace headway
