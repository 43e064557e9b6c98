#pragma once

#include <span>

#include "harness/worker/inject/conditional/history.hpp"

namespace headway::inject {

/// When a conditional defect strikes.
struct Trigger {
  const char* name;
  const char* phrase;  ///< Ends a sentence that begins with the misbehaviour.
  /// Whether a call of this sort can meet it. Each such pair is a defect.
  bool (*suits)(Operation);
  bool (*holds)(const Circumstances&);
};

std::span<const Trigger> triggers();

}  // namespace headway::inject
