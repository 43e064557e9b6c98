#pragma once

#include <map>
#include <string>
#include <string_view>

namespace headway {

/// What is known of a machine, by the keys of a fingerprint.
using Facts = std::map<std::string, std::string>;

inline constexpr std::string_view unknown_fact = "unknown";

}  // namespace headway
