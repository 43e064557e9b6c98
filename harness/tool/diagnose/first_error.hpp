#pragma once

#include "harness/tool/diagnose/trace.hpp"

namespace headway::diagnosis {

struct ErrorReport {
  std::uint32_t process = 0;
  std::uint32_t thread = 0;
  CallResult result{};
  std::string name;  ///< Empty if the driver gave none.
  std::string call;
  std::string runtime_call;
  Stack callers;
  std::string summary;
  std::vector<std::string> circumstances;  ///< Sentences on what led to it, and what came of it.
};

/// The earliest error that CUDA gave any process of a program that did not succeed.
std::optional<ErrorReport> first_error_in(const Trace& trace);

}  // namespace headway::diagnosis
