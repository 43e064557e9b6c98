#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <future>
#include <vector>

// The streams of the fake, and the order between them. Any thread may call any of these.
namespace headway::fake_cuda {

using Work = std::function<void()>;
/// Ready once a piece of work has ended.
using Done = std::shared_future<void>;
using Pending = std::vector<Done>;

cudaStream_t new_stream(unsigned flags);
/// Its work still runs.
void destroy_stream(cudaStream_t stream);

/// The work follows what the stream's rules put ahead of it, and `also`.
Done submit(cudaStream_t stream, Work work, Pending also = {});
Work bind_kernel(const void* entry, void** arguments);

Pending pending_in(cudaStream_t stream);
Pending pending_anywhere();

cudaError_t query(const Pending& pending);
cudaError_t synchronize(const Pending& pending);

}  // namespace headway::fake_cuda
