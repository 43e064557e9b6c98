#pragma once

#include "harness/tool/selfcheck/selfcheck.hpp"

namespace headway::terminal {

/// "caught", "MISSED", "no violation", ...
std::string proof_label(const Trial& trial, const Assessment& found);

/// Each defect with what caught it, each legal driver with what it upset, and what has never failed.
std::string selfcheck_table(const Selfcheck& check);

std::string injection_list(const std::vector<Injection>& injections);

}  // namespace headway::terminal
