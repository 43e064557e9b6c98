#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

// A process that outlives the one that starts it. Nothing supervises it, so it must end by itself.
namespace headway::os {

enum class ProcessId : std::uint32_t {};

/// It inherits no stream, lock or terminal. Throws InputError.
ProcessId start_detached(const std::filesystem::path& program, const std::vector<std::string>& arguments);

/// Ids are reused, so wait for this only with a deadline.
bool has_ended(ProcessId process);

}  // namespace headway::os
