#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "harness/base/os/environment.hpp"
#include "harness/base/support/enum_names.hpp"
#include "harness/base/support/json_fwd.hpp"
#include "harness/base/support/time.hpp"

namespace headway {

enum class Kind : std::uint8_t { guarantee, hazard };

constexpr auto names_of(Kind /*tag*/) { return std::to_array<std::string_view>({"guarantee", "hazard"}); }

/// What a scenario could do to others. Where that can happen it is disruptive, and runs only on request.
enum class Risk : std::uint8_t { none, watchdog_trip, killed_client, gpu_fault };

constexpr auto names_of(Risk /*tag*/) {
  return std::to_array<std::string_view>({"none", "watchdog_trip", "killed_client", "gpu_fault"});
}

/// A scenario that needs more than a second or so runs only on request.
enum class Tier : std::uint8_t { standard, long_running };

constexpr auto names_of(Tier /*tag*/) { return std::to_array<std::string_view>({"standard", "long"}); }

inline constexpr Seconds default_scenario_timeout{20};

/// In a worker's environment: the whole seconds that a scenario which soaks may add, and the seed of its
/// stress.
inline constexpr const char* soak_variable = "HEADWAY_SOAK_SECONDS";
inline constexpr const char* seed_variable = "HEADWAY_STRESS_SEED";

/// A scenario as the catalog describes it.
struct Scenario {
  std::string name;
  Kind kind = Kind::guarantee;
  std::string description;
  std::vector<std::string> clauses;
  std::vector<std::string> reports;  ///< The field reports that it reduces.
  std::string remedy;                ///< A hazard's twin, which differs by the one change that cures it.
  std::string advice;                ///< That change, in a sentence.
  Environment environment;
  std::vector<std::string> needs;
  Risk risk = Risk::none;
  Tier tier = Tier::standard;
  Seconds timeout = default_scenario_timeout;  ///< Counted from the end of start-up.
  bool soaks = false;                          ///< It spends the time that --soak gives.

  [[nodiscard]] std::string area() const { return name.substr(0, name.find('.')); }
};

/// Names go into commands, CMake code and file names unquoted.
bool is_scenario_name(std::string_view name);

void to_json(Json& json, const Scenario& scenario);
void from_json(const Json& json, Scenario& scenario);
/// The same, where the name has another key.
Scenario scenario_from(const Json& json, const char* name_key);

/// Every scenario of a suite, in name order.
class Catalog {
 public:
  Catalog() = default;
  /// Throws InputError for a malformed or repeated name, or a hazard without a remedy.
  explicit Catalog(std::vector<Scenario> scenarios);

  /// Another project's tests. Platform files treat them as hazards, though they have no remedy.
  static Catalog of_tests(const std::vector<std::string>& names);

  [[nodiscard]] const std::vector<Scenario>& scenarios() const { return scenarios_; }
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] const Scenario* find(std::string_view name) const;
  /// Throws InputError, suggesting the nearest name.
  [[nodiscard]] const Scenario& at(std::string_view name) const;
  /// No globs select everything. Throws InputError for a glob that matches nothing.
  [[nodiscard]] std::vector<Scenario> select(const std::vector<std::string>& globs) const;

 private:
  std::vector<Scenario> scenarios_;
};

}  // namespace headway
