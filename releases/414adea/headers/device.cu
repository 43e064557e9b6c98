#include <headway/kernel.cuh>
#include <headway/kernel.hpp>

namespace headway::kernels {

extern const Kernel<Deadline, const Word*, Word*> relay;

__global__ void relay_kernel(Deadline deadline, const Word* from, Word* to) {
  if (wait_until(deadline, [=] { return *from != 0; })) publish(to, *from);
}
HEADWAY_KERNEL(relay);

}  // namespace headway::kernels
