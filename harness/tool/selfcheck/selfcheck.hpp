#pragma once

#include "harness/model/injection.hpp"
#include "harness/model/results.hpp"

// What a set of injected runs says about the suite. It rests on outcomes alone, since a verdict also depends
// on the platform files.
namespace headway {

using Names = std::vector<std::string>;

struct Sighting {
  Outcome outcome = Outcome::skip;
  std::string where;
};

/// One injection, and what each scenario showed under it.
struct Trial {
  Injection injection;
  std::map<std::string, Sighting> seen;
  Seconds seconds{};
};

Trial trial_of(const Injection& injection, const Run& run);

/// `untested`: this machine, or these options, ran none of its scenarios.
enum class Proof : std::uint8_t { holds, fails, untested };

constexpr auto names_of(Proof /*tag*/) {
  return std::to_array<std::string_view>({"holds", "fails", "untested"});
}

struct Assessment {
  Proof proof = Proof::untested;
  Names caught_by;     ///< Guarantees for a clause that the defect breaks, which fail only with it.
  Names violations;    ///< Guarantees that failed under a legal driver.
  Names inconclusive;  ///< Guarantees again.
  Names errors;        ///< Any scenario that crashed or timed out. That catches nothing.
  Names unmet;         ///< A sentence for each thing that a legal driver should have shown, and did not.
};

/// The contents of selfcheck.json.
struct Selfcheck {
  std::string version;
  std::string started;
  Fingerprint platform;
  bool full = false;                        ///< Each legal driver had the whole catalog.
  std::map<std::string, Names> guarantees;  ///< All of the catalog's, with their clauses.
  Names not_run;                            ///< Injections that are left to other parts.
  std::string stopped_after;                ///< Where the GPU stopped answering, if it did.
  std::vector<Trial> trials;                ///< By kind, then by name.
  std::string digest;                       ///< That of the catalog, as in a run.

  void add(Trial trial);
  [[nodiscard]] Assessment assess(const Trial& trial) const;
  /// The guarantees that have caught no defect and no control.
  [[nodiscard]] Names never_failed() const;
  [[nodiscard]] Seconds seconds() const;
};

/// Says nothing of the injections that have not run.
ExitStatus exit_status(const Selfcheck& check);

/// Adds another part's trials. Throws InputError if it is no part of the same check.
void absorb_part(Selfcheck& whole, Selfcheck part);

inline constexpr int selfcheck_format = 1;

void to_json(Json& json, const Selfcheck& check);
/// Throws an InputError that names the file and the cause.
Selfcheck load_selfcheck(const std::filesystem::path& path);

}  // namespace headway
