#include "harness/worker/scenario/stream.hpp"

#include <thread>
#include <vector>

namespace headway {
namespace {

bool is_ready(cudaError_t status, std::string_view call) {
  if (status != cudaErrorNotReady) check(status, call);
  return status == cudaSuccess;
}

}  // namespace

Stream::Stream(int flags, int priority) : owned_(true) {
  CUDA_CHECK(cudaStreamCreateWithPriority(&handle_, flags, priority));
}

Stream::~Stream() {
  if (owned_) CUDA_CLEANUP(cudaStreamDestroy(handle_));
}

cudaError_t Stream::launch_untyped(Grid grid, const void* entry, const char* name, void** arguments) const {
  step(std::string("the launch of ") + name);
  std::vector<cudaLaunchAttribute> attributes;
  const auto add = [&](cudaLaunchAttributeID id) -> cudaLaunchAttributeValue& {
    return attributes.emplace_back(cudaLaunchAttribute{.id = id}).val;
  };
  if (grid.cluster_blocks != 0)
    add(cudaLaunchAttributeClusterDimension).clusterDim = {grid.cluster_blocks, 1, 1};
  if (grid.cooperative) add(cudaLaunchAttributeCooperative).cooperative = 1;
  if (grid.dependent)
    add(cudaLaunchAttributeProgrammaticStreamSerialization).programmaticStreamSerializationAllowed = 1;
  if (attributes.empty())
    return cudaLaunchKernel(entry, grid.blocks, grid.threads, arguments, grid.shared_bytes, handle_);

  const cudaLaunchConfig_t config{grid.blocks, grid.threads,      grid.shared_bytes,
                                  handle_,     attributes.data(), static_cast<unsigned>(attributes.size())};
  return cudaLaunchKernelExC(&config, entry, arguments);
}

void Stream::wait(const Event& event) const { CUDA_CHECK(cudaStreamWaitEvent(handle_, event)); }

bool Stream::idle() const {
  step("cudaStreamQuery");
  return is_ready(cudaStreamQuery(handle_), "cudaStreamQuery");
}

void Stream::flush() const { std::ignore = idle(); }

void Stream::finish() const {
  while (!idle()) std::this_thread::yield();
}

Event::Event(unsigned flags) { CUDA_CHECK(cudaEventCreateWithFlags(&handle_, flags)); }

Event::~Event() {
  if (owned_) CUDA_CLEANUP(cudaEventDestroy(handle_));
}

void Event::record(const Stream& stream) const { CUDA_CHECK(cudaEventRecord(handle_, stream)); }

bool Event::done() const {
  step("cudaEventQuery");
  return is_ready(cudaEventQuery(handle_), "cudaEventQuery");
}

Seconds Event::time_since(const Event& earlier) const {
  float milliseconds = 0;
  CUDA_CHECK(cudaEventElapsedTime(&milliseconds, earlier, handle_));
  return Seconds(milliseconds / 1000);
}

}  // namespace headway
