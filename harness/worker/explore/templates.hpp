#pragma once

#include <string_view>

// The files of templates/, which the build embeds.
namespace headway::templates {

extern const std::string_view reproducer_cu_in;

// Functions that forms call. helpers.hpp compiles them too, so a reproducer prints what has run.
extern const std::string_view add_conditional_inc;
extern const std::string_view add_node_inc;
extern const std::string_view batch_copy_inc;
extern const std::string_view green_contexts_inc;
extern const std::string_view second_context_inc;

/// A reproducer's stand-in for the graphics client, which is too large to print.
extern const std::string_view semaphores_inc;

}  // namespace headway::templates
