#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/base/os/command.hpp"

// A Command in the forms that CreateProcessW takes.
namespace headway::os {

/// ".exe" may be left off. A bare name is looked up on PATH, never in the current folder. Empty if not found.
std::filesystem::path find_program(const std::filesystem::path& program);

/// Quoted so that CommandLineToArgvW and the C runtime give the arguments back unchanged.
std::wstring command_line(const std::filesystem::path& program, const std::vector<std::string>& arguments);

/// This process's environment with `changes` laid over it.
std::wstring environment_block(const Environment& changes);

}  // namespace headway::os
