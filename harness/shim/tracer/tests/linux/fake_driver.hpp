#pragma once

#include <cuda.h>

#include <array>
#include <cstdint>
#include <functional>

// A library with the driver's name and some of its functions. It runs no work: the caller says what each call
// does.
namespace headway::fake_driver {

/// Any other address is pageable.
inline constexpr CUdeviceptr device_memory = 0x1000;
inline constexpr CUdeviceptr pinned_memory = 0x2000;

/// This thread's next call that is no look-up runs `body`. Any other succeeds at once.
void on_next_call(std::function<CUresult()> body);

/// As a kernel's handle, the driver takes the address of its name.
inline CUfunction kernel_named(const char* name) {
  return reinterpret_cast<CUfunction>(const_cast<char*>(name));
}

/// Whether a stream waits for a value that has not been written.
bool is_held();
/// Carries out the oldest value writes.
void write_values(int count);
/// All parameters of the last launch, as numbers.
const std::array<std::uintptr_t, 11>& last_launch();

}  // namespace headway::fake_driver
