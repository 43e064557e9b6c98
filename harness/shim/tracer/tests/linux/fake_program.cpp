// Acts out CUDA programs against the fake driver: fake-cuda-program ACT.

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <latch>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "harness/shim/tracer/linux/process.hpp"
#include "harness/shim/tracer/tests/linux/fake_driver.hpp"

// The parameters are a temporary, which lasts until the call returns.
#define FAKE_CALL(name, body, ...)                                                      \
  fake_driver::call({CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##name, #name, \
                     address_of(name##_params{__VA_ARGS__})},                           \
                    body)

namespace headway::fake_program {
namespace {

using namespace std::chrono_literals;
using Body = std::function<CUresult()>;

const void* address_of(const auto& parameters) { return &parameters; }

CUresult succeeds() { return CUDA_SUCCESS; }
CUresult not_ready() { return CUDA_ERROR_NOT_READY; }

/// Longer than the patience that the tests ask for.
void linger() { std::this_thread::sleep_for(100ms); }

CUresult hangs_until_killed() {
  linger();
  raise(SIGKILL);
  return CUDA_ERROR_UNKNOWN;
}

CUstream new_stream(unsigned flags = CU_STREAM_NON_BLOCKING) {
  static std::array<int, 64> objects;
  static std::atomic<std::size_t> count;
  CUstream stream = nullptr;
  const auto make = [&] {
    stream = reinterpret_cast<CUstream>(&objects.at(count++));
    return CUDA_SUCCESS;
  };
  FAKE_CALL(cuStreamCreate, make, &stream, flags);
  return stream;
}

constexpr const char* waiter = "_Z6waiterPVi";
constexpr const char* setter = "_Z6setterPVi";

void launch(const char* kernel, CUstream stream, const Body& body = succeeds, unsigned blocks = 1) {
  const cuLaunchKernel_params parameters{nullptr, blocks, 1, 1, 256, 1, 1, 0, stream};
  fake_driver::call({CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, "cuLaunchKernel",
                     &parameters, kernel},
                    body);
}

void sync_device(const Body& body) {
  fake_driver::call({CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize,
                     "cuCtxSynchronize"},
                    body);
}

void healthy() {
  launch(waiter, new_stream());
  FAKE_CALL(cuMemFree_v2, succeeds, fake_driver::device_memory);
  sync_device(succeeds);
}

void cold_setter() {
  launch(waiter, new_stream());
  const bool eager = tracer::variable_or_empty("CUDA_MODULE_LOADING") == "EAGER";
  launch(setter, new_stream(), eager ? succeeds : hangs_until_killed);
}

/// Two calls from one function, at one depth, must not be taken for each other.
void second_free() {
  launch(waiter, new_stream());
  FAKE_CALL(cuMemFree_v2, succeeds, fake_driver::device_memory);
  std::printf("line %d\n", __LINE__ + 2);
  std::fflush(stdout);
  FAKE_CALL(cuMemFree_v2, hangs_until_killed, fake_driver::device_memory);
}

void copies() {
  CUstream stream = new_stream();
  launch(waiter, stream);
  constexpr CUdeviceptr pageable = 0x3000;
  FAKE_CALL(cuMemcpyAsync, succeeds, fake_driver::pinned_memory, fake_driver::device_memory, 8, stream);
  FAKE_CALL(cuMemcpyAsync, hangs_until_killed, pageable, fake_driver::device_memory, 8, stream);
}

void default_streams() {
  launch(waiter, new_stream(CU_STREAM_DEFAULT));
  FAKE_CALL(cuMemsetD8Async_ptsz, succeeds, fake_driver::device_memory, 0, 8, nullptr);
  // Between device buffers, this waits for nothing.
  FAKE_CALL(cuMemcpy, succeeds, fake_driver::device_memory, fake_driver::device_memory, 8);
  sync_device(hangs_until_killed);
}

void oversized_grid() {
  launch(waiter, new_stream(), succeeds, 81);
  sync_device(hangs_until_killed);
}

void captured() {
  CUstream stream = new_stream();
  fake_driver::set_capturing(stream);
  FAKE_CALL(cuStreamBeginCapture_v2, succeeds, stream);
  launch(setter, stream);
  FAKE_CALL(cuStreamEndCapture, succeeds, stream);
  launch(waiter, new_stream());
  sync_device(hangs_until_killed);
}

void polls() {
  CUstream stream = new_stream();
  launch(waiter, stream);
  const auto until = std::chrono::steady_clock::now() + 100ms;
  for (int turn = 0; turn < 20'000 || std::chrono::steady_clock::now() < until; ++turn)
    FAKE_CALL(cuStreamQuery, not_ready, stream);
  raise(SIGKILL);
}

void stuck_callback(void* data) {
  static_cast<std::latch*>(data)->count_down();
  pause();
}

void host_function() {
  std::latch entered(1);
  cuLaunchHostFunc_params parameters{new_stream(), stuck_callback, &entered};
  fake_driver::call({CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchHostFunc, "cuLaunchHostFunc",
                     &parameters},
                    [&] {
                      std::thread(parameters.fn, parameters.userData).detach();
                      return CUDA_SUCCESS;
                    });
  entered.wait();
  FAKE_CALL(cuStreamSynchronize, hangs_until_killed, parameters.hStream);
}

/// More calls than the ring holds, from more threads than there are slots, come between the kernel and the
/// free.
void long_run() {
  launch(waiter, new_stream());
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([stream = new_stream()] {
      for (int turn = 0; turn < 10'000; ++turn) launch(setter, stream);
      FAKE_CALL(cuStreamSynchronize, succeeds, stream);
    });
  }
  threads.clear();
  for (int count = 0; count < 600; ++count)
    std::thread([] { FAKE_CALL(cuMemAlloc_v2, succeeds, nullptr, 8); }).join();
  std::thread([] { FAKE_CALL(cuMemFree_v2, hangs_until_killed, fake_driver::device_memory); }).join();
}

void watchdog() {
  launch(waiter, nullptr);
  sync_device([] { return CUDA_ERROR_LAUNCH_TIMEOUT; });
}

void in_fork(CUpti_CallbackId id, const char* name) {
  healthy();
  if (fork() == 0) {
    int memory = 0;
    const cudaFree_v3020_params parameters{&memory};
    fake_driver::call({CUPTI_CB_DOMAIN_RUNTIME_API, id, name, &parameters},
                      [] { return CUDA_ERROR_NOT_INITIALIZED; });
    _exit(0);
  }
  wait(nullptr);
}

/// Blocks until the test, having heard of the stall, makes the file `go`.
void recovers() {
  launch(waiter, new_stream());
  FAKE_CALL(cuMemFree_v2, [] {
    while (access(tracer::variable_or_empty("FAKE_GO").c_str(), F_OK) != 0) std::this_thread::sleep_for(2ms);
    return CUDA_SUCCESS;
  });
}

void watches_memory(bool querying) {
  CUstream stream = new_stream();
  launch(setter, stream);
  while (fake_driver::is_held()) {
    if (querying) FAKE_CALL(cuStreamQuery, not_ready, stream);
    std::this_thread::sleep_for(1ms);
  }
}

void benchmark() {
  constexpr int launches = 2'000'000;
  CUstream stream = new_stream();
  const auto start = std::chrono::steady_clock::now();
  for (int turn = 0; turn < launches; ++turn) launch(waiter, stream, succeeds, 1000);
  const std::chrono::duration<double, std::nano> span = std::chrono::steady_clock::now() - start;
  std::printf("%.0f ns a launch\n", span.count() / launches);
}

int act(const std::string& name) {
  const std::map<std::string, void (*)()> acts = {
      {"healthy", healthy},
      {"cold_setter", cold_setter},
      {"second_free", second_free},
      {"copies", copies},
      {"default_streams", default_streams},
      {"oversized_grid", oversized_grid},
      {"captured", captured},
      {"polls", polls},
      {"host_function", host_function},
      {"long_run", long_run},
      {"watchdog", watchdog},
      {"allocates_in_fork", [] { in_fork(CUPTI_RUNTIME_TRACE_CBID_cudaMalloc_v3020, "cudaMalloc"); }},
      {"frees_in_fork", [] { in_fork(CUPTI_RUNTIME_TRACE_CBID_cudaFree_v3020, "cudaFree"); }},
      {"recovers", recovers},
      {"watches_memory", [] { watches_memory(false); }},
      {"watches_memory_and_queries", [] { watches_memory(true); }},
      {"benchmark", benchmark},
  };
  const auto found = acts.find(name);
  if (found == acts.end()) return 2;
  fake_driver::start();
  found->second();
  return 0;
}

}  // namespace
}  // namespace headway::fake_program

// NOLINTNEXTLINE(bugprone-exception-escape): a crash fails the test
int main(int argc, char** argv) { return argc == 2 ? headway::fake_program::act(argv[1]) : 2; }
