#pragma once

#include <filesystem>
#include <string_view>

#include "harness/base/support/text.hpp"

namespace headway {

/// A committed file or folder, by its path in the project.
inline std::filesystem::path in_source_tree(std::string_view path) {
  return to_path(SOURCE_TREE_PATH) / to_path(path);
}

}  // namespace headway
