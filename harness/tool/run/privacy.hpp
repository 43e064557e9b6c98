#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace headway {

/// Results are passed around, so text from other programs loses its absolute paths (all but the last part),
/// GPU UUIDs and the given names before it goes in.
std::string anonymize(std::string_view text, const std::vector<std::string>& private_names);

}  // namespace headway
