#pragma once

#include "harness/shim/tracer/linux/calls.hpp"

namespace headway::tracer {

enum class Memory : std::uint8_t { device, pinned, pageable };

/// Null where the driver lacks it.
void* driver_function(const char* name);

/// All that the tracer itself asks of the driver. None of it touches a stream's work, as a query would: that
/// flushes, and so can cure the very hang that is being looked for.
class Lookups {
 public:
  Lookups();

  /// Zero, and an address that the driver will not speak of, count as device memory.
  [[nodiscard]] Memory memory_at(CUdeviceptr address) const;
  [[nodiscard]] bool is_capturing(CUstream stream) const;
  /// How many such blocks fit on the current device at once; zero if that is not known. The kernel must have
  /// been launched, or this would load it.
  [[nodiscard]] std::uint32_t resident_blocks(const Launch& launch) const;

 private:
  decltype(&cuPointerGetAttributes) pointer_attributes_;
  decltype(&cuStreamIsCapturing) is_capturing_;
  decltype(&cuOccupancyMaxActiveBlocksPerMultiprocessor) occupancy_;
  CUresult (*current_device_)(CUdevice*);
  decltype(&cuDeviceGetAttribute) device_attribute_;
};

}  // namespace headway::tracer
