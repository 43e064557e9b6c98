#pragma once

#include "harness/model/outcome.hpp"
#include "harness/model/scenario.hpp"

namespace headway {

/// A legal driver must earn no violation. A defect, and a control with its device-side order taken out, must.
enum class InjectionKind : std::uint8_t { legal, defect, control };

constexpr auto names_of(InjectionKind /*tag*/) {
  return std::to_array<std::string_view>({"legal", "defect", "control"});
}

/// A worker's scenarios are linked three times: as they are, over an interposed runtime, and with kernels
/// that lack their barriers.
enum class Variant : std::uint8_t { plain, injected, unordered };

constexpr auto names_of(Variant /*tag*/) {
  return std::to_array<std::string_view>({"plain", "injected", "unordered"});
}

/// What a second process keeps busy.
enum class Load : std::uint8_t { none, gpu, cpus };

constexpr auto names_of(Load /*tag*/) { return std::to_array<std::string_view>({"none", "gpu", "cpus"}); }

/// Tells an injected worker which injection to install.
inline constexpr const char* injection_variable = "HEADWAY_INJECTION";

/// The legal injection that changes nothing. A guarantee that fails under it catches no defect.
inline constexpr std::string_view baseline_injection = "unchanged";

/// Behaviour put beneath the scenarios, or a condition put around them.
struct Injection {
  std::vector<std::string> clauses;    ///< Those that it breaks.
  std::vector<std::string> scenarios;  ///< Globs for those that it concerns. A defect is safe under no other.
  bool concerns_every_guarantee = false;
  /// It strikes only under a condition, and is for the scenarios that explore to find. Their trial ends at
  /// the first that does.
  bool conditional = false;
  std::map<std::string, Outcome> shows;  ///< Outcomes that a legal driver must bring about.
  double least_conclusive = 0;           ///< The share of the guarantees that must still test something.
  Environment environment;
  Load load = Load::none;
  Variant variant = Variant::injected;
  InjectionKind kind = InjectionKind::legal;
  std::string name;
  std::string description;

  [[nodiscard]] bool concerns(const Scenario& scenario) const;
  [[nodiscard]] bool breaks_any_of(const std::vector<std::string>& cited) const;
};

void to_json(Json& json, const Injection& injection);
void from_json(const Json& json, Injection& injection);

/// Throws InputError if it names a scenario that the catalog lacks, or if it is meant to be caught by one
/// that is no guarantee for a clause that it breaks.
void check_aim(const Injection& injection, const Catalog& catalog);

/// Those that match a glob, or all for no globs. Throws InputError for a glob that matches nothing.
std::vector<Injection> select_injections(const std::vector<Injection>& all,
                                         const std::vector<std::string>& globs);

}  // namespace headway
