#pragma once

#include "harness/worker/core/declare.hpp"
#include "harness/worker/scenario/context.hpp"

// What a GPU, its driver or this build may lack.
namespace headway::needs {

/// The compute capability that the kernels in use were compiled for, times ten. It can lag the GPU's own.
int compiled_capability();
bool mps_is_on();
bool on_windows();

inline constexpr Need independent_lanes{"compute capability 7.0", [] { return compiled_capability() >= 70; }};
inline constexpr Need scoped_atomics = independent_lanes;
inline constexpr Need clusters{"compute capability 9.0 and cluster launch", [] {
                                 return compiled_capability() >= 90 &&
                                        device_attribute(cudaDevAttrClusterLaunch) != 0;
                               }};
inline constexpr Need dependent_launch{"compute capability 9.0", [] { return compiled_capability() >= 90; }};
inline constexpr Need cooperative_launch{"cooperative launch",
                                         [] { return device_attribute(cudaDevAttrCooperativeLaunch) != 0; }};
/// Under MPS a client may be given fewer multiprocessors than the GPU reports.
inline constexpr Need whole_gpu{"the whole GPU, which MPS may not give", [] { return !mps_is_on(); }};
inline constexpr Need memory_pools{"the stream-ordered allocator",
                                   [] { return device_attribute(cudaDevAttrMemoryPoolsSupported) != 0; }};
inline constexpr Need child_launches{"dynamic parallelism, which MPS does not support",
                                     [] { return !mps_is_on(); }};
inline constexpr Need driver_output{"a driver that shares the C runtime, which on Windows it does not",
                                    [] { return !on_windows(); }};
inline constexpr Need second_process{"a compute mode that admits a second process", [] {
                                       return device_attribute(cudaDevAttrComputeMode) ==
                                              cudaComputeModeDefault;
                                     }};

}  // namespace headway::needs
