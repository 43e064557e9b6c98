#pragma once

#include <filesystem>

#include "harness/tool/cli/commands.hpp"

namespace headway::cli {

/// A pipe can be written only once, so it gets only the last report.
enum class Edition : std::uint8_t { so_far, last };

/// Writes report.html, junit.xml and the files of each generated program that failed. It complains of a
/// failure and goes on, so that the exit status stays the run's. Call it as a run begins too: if the run is
/// killed, no earlier run's report then speaks for it.
void leave_reports(const Inputs& inputs, const Run& run, const std::filesystem::path& folder,
                   Edition edition = Edition::so_far);

struct FailureFiles {
  std::filesystem::path reproducer;
  std::filesystem::path replay;
};

/// For a result in which a generated program failed. The names follow the contents, so that a later run in
/// the same folder replaces no other failure.
FailureFiles files_of_failure(const Result& result, const std::filesystem::path& folder);
/// Lines that point to them; empty for any other result.
std::string failure_files_text(const Result& result, const std::filesystem::path& folder);

}  // namespace headway::cli
