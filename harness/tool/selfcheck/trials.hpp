#pragma once

#include <functional>

#include "harness/tool/run/session.hpp"
#include "harness/tool/selfcheck/selfcheck.hpp"

namespace headway {

/// Runs the suite under one injection after another. Each trial is an ordinary run, in a folder of its own.
struct Trials {
  const Suite& suite;
  const Platforms& platforms;
  std::filesystem::path folder;
  RunOptions options;
  SessionSettings settings;

  /// Adds each trial to the check and then calls `on_trial`. Stops once the GPU is lost.
  void run(const std::vector<Injection>& injections, Selfcheck& check,
           const std::function<void(const Trial&)>& on_trial) const;
};

}  // namespace headway
