#pragma once

#include <cupti_callbacks.h>

#include <string>

#include "harness/model/traced_call.hpp"

namespace headway::tracer {

struct Subscription {
  Tracing tracing = Tracing::on;
  std::string problem;
};

/// Finds CUPTI, and has it report the program's calls for as long as the process lives.
Subscription subscribe(CUpti_CallbackFunc callback);

}  // namespace headway::tracer
