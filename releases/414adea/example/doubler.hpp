#pragma once

#include <headway/kernel.hpp>

namespace headway::kernels {

/// (from, to)
extern const Kernel<const Word*, Word*> doubler;

}  // namespace headway::kernels
