#include "harness/shim/batching/batch.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <map>

namespace headway {
namespace {

/// A driver whose streams are lists of value waits.
struct WaitingStreams {
  std::multimap<CUstream, unsigned> waits;
  const std::atomic<unsigned>* word = nullptr;
  bool mapped = false;
  CUstream capturing = nullptr;

  [[nodiscard]] bool holds(CUstream stream) const {
    const auto [first, last] = waits.equal_range(stream);
    return std::any_of(first, last, [&](const auto& wait) { return *word < wait.second; });
  }
};

WaitingStreams gpu_streams;

void* find_in_waiting_streams(const char* name) {
  decltype(cuStreamIsCapturing)* is_capturing = [](CUstream stream, CUstreamCaptureStatus* status) {
    *status =
        stream == gpu_streams.capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
  };
  decltype(cuStreamWaitValue32)* wait = [](CUstream stream, CUdeviceptr, cuuint32_t value, unsigned) {
    if (!gpu_streams.mapped) return CUDA_ERROR_INVALID_VALUE;
    gpu_streams.waits.emplace(stream, value);
    return CUDA_SUCCESS;
  };
  decltype(cuMemHostRegister)* register_memory = [](void* memory, std::size_t, unsigned) {
    gpu_streams.word = static_cast<std::atomic<unsigned>*>(memory);
    gpu_streams.mapped = true;
    return CUDA_SUCCESS;
  };
  decltype(cuMemHostGetDevicePointer)* device_pointer = [](CUdeviceptr* address, void*, unsigned) {
    *address = 0x1000;
    return CUDA_SUCCESS;
  };
  const std::map<std::string_view, void*> functions = {
      {"cuStreamIsCapturing", reinterpret_cast<void*>(is_capturing)},
      {"cuStreamWaitValue32_v2", reinterpret_cast<void*>(wait)},
      {"cuMemHostRegister_v2", reinterpret_cast<void*>(register_memory)},
      {"cuMemHostGetDevicePointer_v2", reinterpret_cast<void*>(device_pointer)}};
  return functions.at(name);
}

class Batching : public testing::Test {
 protected:
  Batching() { gpu_streams = {}; }

  [[nodiscard]] bool lets_go() const {
    for (const auto end = from_now(Seconds(60)); Clock::now() < end; std::this_thread::yield()) {
      if (!gpu_streams.holds(one)) return true;
    }
    return false;
  }

  CUstream one = CU_STREAM_LEGACY;
  CUstream other = CU_STREAM_PER_THREAD;
  Batch batch{find_in_waiting_streams, Seconds(3600)};
};

TEST_F(Batching, HoldsEachStreamOnceUntilAFlush) {
  for (int round = 1; round <= 2; ++round) {
    for (CUstream stream : {one, other, one}) batch.hold(stream);
    EXPECT_TRUE(gpu_streams.holds(one) && gpu_streams.holds(other));
    EXPECT_EQ(gpu_streams.waits.size(), 2 * round);
    batch.flush();
    EXPECT_FALSE(gpu_streams.holds(one) || gpu_streams.holds(other));
  }
}

TEST_F(Batching, PutsNothingIntoACapture) {
  gpu_streams.capturing = one;
  batch.hold(one);
  EXPECT_TRUE(gpu_streams.waits.empty());
}

TEST_F(Batching, SendsAFullBatch) {
  batch.hold(one);
  for (unsigned submitted = 1; submitted < Batch::capacity; ++submitted) batch.hold(other);
  EXPECT_TRUE(gpu_streams.holds(one));
  batch.hold(other);
  EXPECT_FALSE(gpu_streams.holds(one));
  EXPECT_TRUE(gpu_streams.holds(other));
}

TEST_F(Batching, FlushesForACallThatBlocks) {
  batch.hold(one);
  ASSERT_TRUE(gpu_streams.holds(one));
  batch.enter();
  EXPECT_TRUE(lets_go());
}

TEST_F(Batching, EndsEveryHoldByItself) {
  Batch brief(find_in_waiting_streams, Seconds(0.01));
  brief.hold(one);
  ASSERT_EQ(gpu_streams.waits.size(), 1);
  EXPECT_TRUE(lets_go());
}

TEST_F(Batching, LetsGoForGoodOnceReleased) {
  std::atomic<bool> released = false;
  Batch obedient(find_in_waiting_streams, Seconds(3600), [&] { return released.load(); });
  obedient.hold(one);
  ASSERT_TRUE(gpu_streams.holds(one));
  released = true;
  EXPECT_TRUE(lets_go());
  obedient.hold(one);
  EXPECT_EQ(gpu_streams.waits.size(), 1);
}

TEST_F(Batching, MapsItsWordAgainInANewContext) {
  batch.hold(one);
  gpu_streams.mapped = false;
  batch.hold(other);
  EXPECT_TRUE(gpu_streams.holds(other));
}

}  // namespace
}  // namespace headway
