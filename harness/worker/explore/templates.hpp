#pragma once

#include <string_view>

// The files of templates/, which the build embeds.
namespace headway::templates {

extern const std::string_view reproducer_cu_in;

}  // namespace headway::templates
