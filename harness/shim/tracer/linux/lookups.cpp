#include "harness/shim/tracer/linux/lookups.hpp"

#include "harness/shim/tracer/linux/library.hpp"

namespace headway::tracer {
namespace {

void* loaded_driver() { return dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD); }

template <class Function, class... Values>
bool answers(Function* function, Values... values) {
  return function != nullptr && function(values...) == CUDA_SUCCESS;
}

}  // namespace

void* driver_function(const char* name) { return Symbol(loaded_driver(), name); }

Lookups::Lookups()
    : pointer_attributes_(Symbol(loaded_driver(), "cuPointerGetAttributes")),
      is_capturing_(Symbol(loaded_driver(), "cuStreamIsCapturing")),
      occupancy_(Symbol(loaded_driver(), "cuOccupancyMaxActiveBlocksPerMultiprocessor")),
      current_device_(Symbol(loaded_driver(), "cuCtxGetDevice")),
      device_attribute_(Symbol(loaded_driver(), "cuDeviceGetAttribute")) {}

Memory Lookups::memory_at(CUdeviceptr address) const {
  // Unlike the singular call, this one succeeds for an address that CUDA does not know, and gives zero.
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned type = 0;
  void* into = &type;
  if (address == 0 || !answers(pointer_attributes_, 1U, &attribute, &into, address)) return Memory::device;
  if (type == 0) return Memory::pageable;
  return type == CU_MEMORYTYPE_HOST ? Memory::pinned : Memory::device;
}

bool Lookups::is_capturing(CUstream stream) const {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return stream != CU_STREAM_LEGACY && answers(is_capturing_, stream, &status) &&
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

std::uint32_t Lookups::resident_blocks(const Launch& launch) const {
  CUdevice device = 0;
  int multiprocessors = 0;
  int blocks_each = 0;
  const bool known =
      answers(current_device_, &device) &&
      answers(device_attribute_, &multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device) &&
      answers(occupancy_, &blocks_each, launch.function, static_cast<int>(launch.threads),
              std::size_t{launch.shared_bytes});
  return known ? static_cast<std::uint32_t>(multiprocessors * blocks_each) : 0;
}

}  // namespace headway::tracer
