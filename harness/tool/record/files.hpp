#pragma once

#include <filesystem>

#include "harness/tool/record/plan.hpp"

// A record's dealings with the disk. All throw InputError.
namespace headway {

std::string read_recordable_file(const std::filesystem::path& path);
FolderContents read_contents(const Platforms& platforms);

/// Makes every change or none. Refuses if a file is no longer as in `contents`.
void apply_changes(const std::filesystem::path& folder, const FolderContents& contents,
                   const std::vector<FileChange>& changes);

}  // namespace headway
