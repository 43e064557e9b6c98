#include "harness/base/os/recorded_input.hpp"

namespace headway::os {

struct RecordedInput::State {};

RecordedInput::RecordedInput() = default;

RecordedInput::~RecordedInput() = default;

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): Linux's needs the state
bool RecordedInput::rewind() { return false; }

}  // namespace headway::os
