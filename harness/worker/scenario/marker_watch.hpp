#pragma once

#include "harness/worker/scenario/gate.hpp"

namespace headway {

/// The half of `Gate::holds_back` that needs no gate, for one that another process holds.
struct MarkerWatch {
  bool marker_ran;
  bool control_ran;

  /// Launches a control, and gives the marker ample time to follow it.
  static MarkerWatch of(const Marker& marker);
  /// A marker that stayed put shows nothing unless the control ran.
  void assume_control_ran() const;
};

}  // namespace headway
