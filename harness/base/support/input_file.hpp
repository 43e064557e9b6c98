#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace headway {

enum class Mebibytes : std::size_t {};

inline constexpr Mebibytes largest_file{64};

/// The file's bytes, with UTF-16 turned into UTF-8. Throws an InputError that names the file and the cause.
std::string read_file(const std::filesystem::path& path, Mebibytes limit = largest_file);
/// The same for a file that must hold some text.
std::string read_input_file(const std::filesystem::path& path, Mebibytes limit = largest_file);

}  // namespace headway
