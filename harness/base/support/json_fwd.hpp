#pragma once

#include <nlohmann/json_fwd.hpp>

namespace headway {

using Json = nlohmann::ordered_json;

}  // namespace headway
