#include "harness/model/judge.hpp"

namespace headway {

Verdict judge(Kind kind, Outcome outcome, const std::optional<Expectation>& expected) {
  if (!is_conclusive(outcome)) return Verdict::skipped;
  const bool listed = expected && expected->allows(outcome);
  const bool waiver = expected && !expected->bug.empty();

  if (is_breakdown(outcome)) return waiver && listed ? Verdict::waived : Verdict::error;
  if (kind == Kind::guarantee) {
    if (outcome != Outcome::pass) return waiver && listed ? Verdict::waived : Verdict::violation;
    return waiver && !listed ? Verdict::changed : Verdict::expected;
  }
  if (listed) return Verdict::expected;
  return expected && expected->caveat.empty() ? Verdict::changed : Verdict::unrecorded;
}

}  // namespace headway
