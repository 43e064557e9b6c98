#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace headway {

enum class Mebibytes : std::size_t {};

/// Reads a UTF-8 file that a user supplied. Throws an InputError that names the file and the cause.
std::string read_input_file(const std::filesystem::path& path, Mebibytes limit);

}  // namespace headway
