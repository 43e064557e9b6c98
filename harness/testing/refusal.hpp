#pragma once

#include <string>

#include "harness/base/support/error.hpp"

namespace headway {

/// The message of the InputError that `action` throws.
template <class Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

}  // namespace headway
