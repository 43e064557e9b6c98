#pragma once

#include <cupti.h>

#include <functional>

// One library that stands in for both the driver and CUPTI. It runs no work: the caller says what each call
// does.
namespace headway::fake_driver {

/// Any other address is pageable.
inline constexpr CUdeviceptr device_memory = 0x1000;
inline constexpr CUdeviceptr pinned_memory = 0x2000;

struct Request {
  CUpti_CallbackDomain domain;
  CUpti_CallbackId id;
  const char* name;
  const void* parameters;
  const char* symbol = nullptr;
};

/// Loads what CUDA_INJECTION64_PATH names, as cuInit does. With FAKE_CUPTI_TAKEN set, nobody can subscribe.
void start();

/// Runs `body` between the two callbacks.
CUresult call(const Request& request, const std::function<CUresult()>& body);

void set_capturing(CUstream stream);
/// Whether a stream waits for a value that has not been written.
bool is_held();

}  // namespace headway::fake_driver
