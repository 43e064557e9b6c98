#pragma once

// For specimens whose every wait gives up SPECIMEN_SECONDS (8, at most 20) after CUDA has started.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

#define CHECK(call)                                                           \
  do {                                                                        \
    if (int status = static_cast<int>(call)) {                                \
      std::fprintf(stderr, "line %d: %s gave %d\n", __LINE__, #call, status); \
      std::_Exit(2);                                                          \
    }                                                                         \
  } while (0)

using Clock = std::chrono::steady_clock;
using Nanoseconds = unsigned long long;
constexpr Nanoseconds millisecond = 1000000;

__device__ Nanoseconds device_deadline;
__device__ volatile int* device_gave_up;
static Clock::time_point host_deadline;
static volatile int* gave_up;

__device__ __forceinline__ Nanoseconds now() {
  Nanoseconds time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__device__ __forceinline__ bool expired() {
  if (now() < device_deadline) return false;
  *device_gave_up = 1;
  return true;
}

__device__ __forceinline__ void pause_for(Nanoseconds span) {
  for (Nanoseconds end = now() + span; now() < end && now() < device_deadline;) {
  }
}

__global__ void set_deadline(Nanoseconds span, volatile int* flag) {
  device_deadline = now() + span;
  device_gave_up = flag;
}

static void sleep_ms(int ms) { std::this_thread::sleep_for(std::chrono::milliseconds(ms)); }

template <class T>
static T* pinned(size_t count = 1) {
  void* memory;
  CHECK(cudaHostAlloc(&memory, count * sizeof(T), cudaHostAllocMapped));
  return static_cast<T*>(std::memset(memory, 0, count * sizeof(T)));
}

template <class T>
static T* on_device(size_t count = 1) {
  void* memory;
  CHECK(cudaMalloc(&memory, count * sizeof(T)));
  CHECK(cudaMemset(memory, 0, count * sizeof(T)));
  CHECK(cudaDeviceSynchronize());
  return static_cast<T*>(memory);
}

static cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream;
  CHECK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

template <class... Kernels>
static void preload(Kernels... kernels) {
  cudaFuncAttributes attributes;
  for (const void* kernel : {reinterpret_cast<const void*>(kernels)...})
    CHECK(cudaFuncGetAttributes(&attributes, kernel));
}

static void start_cuda() {
  int watchdog = 0;
  CHECK(cudaDeviceGetAttribute(&watchdog, cudaDevAttrKernelExecTimeout, 0));
  if (watchdog != 0) std::exit(77);
  const char* text = std::getenv("SPECIMEN_SECONDS");
  double seconds = text ? std::atof(text) : 8;
  seconds = seconds > 0 ? std::min(seconds, 20.0) : 8;
  const auto span = static_cast<Nanoseconds>(seconds * 1e9);
  gave_up = pinned<int>();
  set_deadline<<<1, 1>>>(span, gave_up);
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  host_deadline = Clock::now() + std::chrono::nanoseconds(span);
}

static int finish() {
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  std::puts(*gave_up ? "STUCK until the deadline" : "finished");
  return *gave_up ? 3 : 0;
}
