#include "harness/tool/selfcheck/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/tool/report/terminal.hpp"
#include "harness/tool/report/wording.hpp"

namespace headway::terminal {
namespace {

Names notes_on(const Trial& trial, const Assessment& found) {
  const bool legal = trial.injection.kind == InjectionKind::legal;
  const auto among = [](const Names& names, const std::string& name) {
    return std::ranges::count(names, name) != 0;
  };
  Names notes = legal ? found.unmet : found.caught_by;
  for (const auto& [name, sighting] : trial.seen) {
    const bool explains_failure = among(found.violations, name) || among(found.errors, name);
    // A scenario that lets its defect through is worth sharpening, even if another caught that.
    if (explains_failure || (!legal && !among(found.caught_by, name))) {
      notes.push_back(fmt::format("{}: {}{}", name, name_of(sighting.outcome),
                                  sighting.where.empty() ? "" : " (" + sighting.where + ")"));
    } else if (among(found.inconclusive, name)) {
      notes.push_back(name + ": inconclusive");
    }
  }
  return notes;
}

std::string section(const Selfcheck& check, InjectionKind kind, std::string_view title) {
  std::vector<Names> rows;
  std::size_t count = 0;
  std::size_t held = 0;
  for (const Trial& trial : check.trials) {
    if (trial.injection.kind != kind) continue;
    const Assessment found = check.assess(trial);
    ++count;
    if (found.proof == Proof::holds) ++held;
    const std::string scope = kind == InjectionKind::legal ? counted(trial.seen.size(), "scenario")
                                                           : join(trial.injection.clauses, " ");
    const Names notes = notes_on(trial, found);
    rows.push_back({"", trial.injection.name, proof_label(trial, found), scope});
    for (const std::string& note : notes) {
      if (&note != notes.data()) rows.push_back({"", "", "", ""});
      rows.back().push_back(note);
    }
  }
  return count == 0 ? "" : fmt::format("\n{}: {} of {}\n{}", title, held, count, aligned(rows));
}

std::string never_failed_section(const Selfcheck& check) {
  if (!check.not_run.empty()) {
    return fmt::format("\nThis is a part: {} did not run. `headway selfcheck --merge` joins parts.\n",
                       counted(check.not_run.size(), "injection"));
  }
  std::vector<Names> rows;
  for (const std::string& name : check.never_failed()) rows.push_back({"", name});
  return fmt::format("\nGuarantees that nothing has made fail: {} of {}\n{}", rows.size(),
                     check.guarantees.size(), aligned(rows));
}

std::string conclusion(const Selfcheck& check) {
  const std::size_t untested = std::ranges::count_if(check.trials, [&](const Trial& trial) {
    return check.assess(trial).proof == Proof::untested;
  });
  const std::string passed = check.not_run.empty() ? "Passed" : "This part passed";
  switch (exit_status(check)) {
    case ExitStatus::gpu_lost: return "FAILED: the GPU stopped answering after " + check.stopped_after;
    case ExitStatus::failed: return "FAILED";
    case ExitStatus::nothing_ran: return "Nothing could run";
    default:
      return untested == 0 ? passed : passed + ", with " + counted(untested, "injection") + " untested";
  }
}

}  // namespace

std::string proof_label(const Trial& trial, const Assessment& found) {
  if (found.proof == Proof::untested) return "untested";
  if (trial.injection.kind == InjectionKind::legal) {
    if (found.proof == Proof::holds) return "no violation";
    return found.violations.empty() ? "FAILED" : "BLAMED";
  }
  if (found.proof == Proof::holds) return "caught";
  return found.caught_by.empty() ? "MISSED" : "FAILED";
}

std::string selfcheck_table(const Selfcheck& check) {
  return aligned({{check.platform.headline()}}) + section(check, InjectionKind::defect, "Defects caught") +
         section(check, InjectionKind::control, "Device-side controls seen to fail") +
         section(check, InjectionKind::legal, "Legal drivers treated fairly") + never_failed_section(check) +
         "\n" + aligned({{fmt::format("{}, in {:.1f} s.", conclusion(check), check.seconds().count())}});
}

std::string injection_list(const std::vector<Injection>& injections) {
  std::vector<Names> rows;
  rows.reserve(injections.size());
  for (const Injection& injection : injections)
    rows.push_back({injection.name, std::string(name_of(injection.kind)), injection.description});
  return aligned(rows);
}

}  // namespace headway::terminal
