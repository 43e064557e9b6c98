#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "harness/model/scenario.hpp"

namespace headway {

/// Something that a machine may lack. A scenario that needs it is then skipped: "needs <what>".
struct Need {
  const char* what;
  bool (*met)();
};

/// The optional parts of a declaration. `Scenario` explains them.
struct Details {
  std::vector<std::string> clauses;
  std::vector<std::string> reports;
  std::string remedy;
  std::string advice;
  Environment environment;
  std::vector<Need> needs;
  Risk risk = Risk::none;
  Tier tier = Tier::standard;
  Seconds timeout = default_scenario_timeout;
  bool soaks = false;
};

struct Declaration {
  Scenario scenario;
  std::vector<Need> needs;
  std::function<void()> body;
};

/// Adds a scenario to this worker. Call it before main, for each row of a table; otherwise use the macros.
bool declare(Kind kind, std::string name, std::string description, Details details,
             std::function<void()> body);

const std::vector<Declaration>& declarations();

}  // namespace headway

#define HEADWAY_SCENARIO(kind, area, name, description, ...)                                                 \
  static void area##_##name();                                                                               \
  [[maybe_unused]] static const bool area##_##name##_declared =                                              \
      ::headway::declare(kind, #area "." #name, description, ::headway::Details __VA_ARGS__, area##_##name); \
  static void area##_##name()

/// CUDA's documentation promises this, so it must pass everywhere.
#define GUARANTEE(area, name, description, ...) \
  HEADWAY_SCENARIO(::headway::Kind::guarantee, area, name, description, __VA_ARGS__)

/// The documentation allows several outcomes, and platform files record which occurs.
#define HAZARD(area, name, description, ...) \
  HEADWAY_SCENARIO(::headway::Kind::hazard, area, name, description, __VA_ARGS__)
