#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

// What `write_file` asks of each port.
namespace headway::os {

/// The system's wording of why a write failed; empty if it did not.
using WriteFailure = std::optional<std::string>;

/// The file must not exist. Its contents are on the disk when this returns.
WriteFailure create_durably(const std::filesystem::path& path, std::string_view contents);
WriteFailure move_durably(const std::filesystem::path& from, const std::filesystem::path& to);
/// For what is there already and must stay, such as a pipe.
WriteFailure write_into(const std::filesystem::path& path, std::string_view contents);

}  // namespace headway::os
