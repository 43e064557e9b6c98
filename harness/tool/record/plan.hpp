#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/tool/expectations/platforms.hpp"

namespace headway {

/// The bytes of the platform files and of all in runs/, by their path in the platforms folder.
using FolderContents = std::map<std::string, std::string>;

struct FileChange {
  std::string path;                  ///< In the platforms folder.
  std::optional<std::string> after;  ///< Empty to remove it.
  std::string diff;                  ///< Unified; empty for a run.
};

struct RecordPlan {
  std::vector<FileChange> changes;    ///< In an order that never leaves an entry without its run.
  std::vector<std::string> notes;     ///< A line for each change.
  std::vector<std::string> left_out;  ///< A line for each result that is not as expected, and stays so.
};

/// Why the run cannot be a source, if that is so.
std::optional<std::string> reason_not_to_record(const Run& run);

/// The changes after which the run's hazards are as expected, and the files still pass lint. `run_bytes` is
/// the run's file, and `platforms` is `contents` as loaded. Throws InputError where there are no such
/// changes.
RecordPlan plan_record(const Run& run, const std::string& run_bytes, const Platforms& platforms,
                       const FolderContents& contents, const Catalog& catalog);

}  // namespace headway
