#include <headway/kernel.cuh>

#include "doubler.hpp"

namespace headway::kernels {

__global__ void doubler_kernel(const Word* from, Word* to) { publish(to, 2 * *from); }
HEADWAY_KERNEL(doubler);

}  // namespace headway::kernels
