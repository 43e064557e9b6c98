#pragma once

#include "harness/model/trace_buffer.hpp"
#include "harness/shim/tracer/linux/lookups.hpp"

namespace headway::tracer {

/// Has the GPU write a rising number to the buffer as each launch ends, a word for each stream.
class Markers {
 public:
  explicit Markers(TraceBuffer& buffer) : words_(buffer.markers) {}

  /// Returns the number, or zero if the driver refused.
  std::uint32_t place(CUstream stream, std::size_t slot) {
    const std::uint32_t number = ++placed_[slot];
    // The mapping ends with its context, so a refusal is worth a second try.
    return write(stream, slot, number) || (map_words() && write(stream, slot, number)) ? number : 0;
  }

 private:
  bool write(CUstream stream, std::size_t slot, std::uint32_t number) const {
    return on_device_ != 0 && write_value_(stream, on_device_ + (slot * sizeof number), number, 0);
  }

  bool map_words() {
    register_(words_.data(), sizeof words_, CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
    CUdeviceptr address = 0;
    if (device_pointer_(&address, words_.data(), 0)) on_device_ = address;
    return address != 0;
  }

  std::array<std::uint32_t, most_streams>& words_;
  std::array<std::atomic<std::uint32_t>, most_streams> placed_{};
  std::atomic<CUdeviceptr> on_device_ = 0;
  Question<CUstream, CUdeviceptr, std::uint32_t, unsigned> write_value_{"cuStreamWriteValue32_v2"};
  Question<void*, std::size_t, unsigned> register_{"cuMemHostRegister_v2"};
  Question<CUdeviceptr*, void*, unsigned> device_pointer_{"cuMemHostGetDevicePointer_v2"};
};

}  // namespace headway::tracer
