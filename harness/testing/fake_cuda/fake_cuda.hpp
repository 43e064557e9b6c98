#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <string_view>

// A stand-in for CUDA in which each stream is a host thread, and a kernel is one thread of the real kernel's
// source. It tests Headway's own code. It is never installed, and says nothing about any GPU.
namespace headway::fake_cuda {

enum class Behaviour : std::uint8_t {
  right,
  // Legal, and unhelpful.
  batching,            ///< Work starts only after a query or a sync.
  batching_by_stream,  ///< The same, of its own stream. That is legal only while no stream waits for another.
  serialized,          ///< All work runs in the order of submission.
  synchronous,         ///< A submission returns once its work has ended.
  // Wrong.
  unordered,  ///< Work waits for nothing.
  losing,     ///< Work that is put into a busy stream never runs, and counts as done.
  lying,      ///< Syncs and queries say at once that all is done.
  stuck,      ///< Work never starts.
  faulting,   ///< Syncs and queries report a launch failure.
  // A watchdog has struck.
  timed_out,
};

constexpr auto names_of(Behaviour /*tag*/) {
  return std::to_array<std::string_view>({"right", "batching", "batching_by_stream", "serialized",
                                          "synchronous", "unordered", "losing", "lying", "stuck", "faulting",
                                          "timed_out"});
}

/// It is right until this is called, so that a worker's start-up can succeed.
void behave(Behaviour behaviour);

/// Name a behaviour that it takes on by itself, and how many submissions it is right for until then.
inline constexpr const char* later_behaviour_variable = "FAKE_CUDA_LATER";
inline constexpr const char* submissions_first_variable = "FAKE_CUDA_AFTER";

/// The value of the timeline semaphore that a file descriptor stands for.
std::atomic<std::uint64_t>& semaphore_at(int descriptor);

/// Takes copies of a launch's arguments, and returns the call of the kernel with them.
using Binder = std::function<std::function<void()>(void** arguments)>;
void register_kernel(const void* entry, Binder binder);

}  // namespace headway::fake_cuda
