#pragma once

#include <map>
#include <string>

namespace headway {

using Environment = std::map<std::string, std::string>;

}  // namespace headway
