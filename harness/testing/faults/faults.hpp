#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/base/supervisor/supervisor.hpp"
#include "harness/base/support/text.hpp"

// How tests and the benchmark drive the misbehaving child.
namespace headway {

/// Each takes a folder, prints "ready" once it is set up, and then never ends. Each of its processes holds a
/// lock in that folder for as long as it lives, since a process id could be reused.
inline constexpr auto endless_faults =
    std::to_array<std::string_view>({"hang", "ignore_termination", "stop", "flood", "close_pipes",
                                     "write_junk", "detach_descendant", "double_fork", "keep_forking"});

/// So long that only a wedge reaches it, however loaded the machine.
inline constexpr Seconds wedged{30};
inline constexpr Limits patient{.timeout = wedged, .abandon_after = wedged};

/// The locks in the folder whose processes still live.
std::vector<std::string> survivors(const std::filesystem::path& folder);

/// Polls until the condition holds or the wait counts as wedged.
bool eventually(const std::function<bool()>& condition);

/// Every byte value, in an order that is not UTF-8.
std::string binary_junk();

#ifdef MISBEHAVING_CHILD_PATH
inline Command misbehaving(std::string_view act, const std::vector<std::string>& arguments = {}) {
  Command command{.program = to_path(MISBEHAVING_CHILD_PATH), .arguments = {std::string(act)}};
  for (const std::string& argument : arguments) command.arguments.push_back(argument);
  return command;
}
#endif

}  // namespace headway
