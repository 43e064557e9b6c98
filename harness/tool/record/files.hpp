#pragma once

#include <filesystem>

#include "harness/tool/record/plan.hpp"

// A record's dealings with the disk. All throw InputError.
namespace headway {

/// The platform files, and the .json files among the runs.
FolderContents read_contents(const Platforms& platforms);

/// Makes every change or none. Refuses if a file is no longer as in `contents`.
void apply_changes(const std::filesystem::path& folder, const FolderContents& contents,
                   const std::vector<FileChange>& changes);

}  // namespace headway
