#pragma once

#include <optional>

#include "harness/tool/diagnose/finding.hpp"

// The hazards that a diagnosis can name. They are spelt out here so that a trace can be explained where the
// catalog is not built; ci/checks/catalog holds each name against it.
namespace headway::diagnosis::hazards {

struct Hazard {
  std::string_view scenario;
  std::string_view cause;
  std::string_view advice;
  std::optional<Change> cure;  ///< The experiment that proves it, by letting the program finish.
};

constexpr Hazard shown_by(std::string_view scenario, Hazard hazard) {
  hazard.scenario = scenario;
  return hazard;
}

inline constexpr Hazard first_launch{
    .scenario = "hidden_wait.first_launch",
    .cause =
        "Loading a kernel waits for all running kernels, and CUDA loads each on its first use. That is a "
        "deadlock only if one of them waits for this process.",
    .advice =
        "If it does, load the kernel beforehand with cudaFuncGetAttributes, or set "
        "CUDA_MODULE_LOADING=EAGER.",
    .cure = Change::eager_loading};

inline constexpr Hazard cold_setter = shown_by("handshake.cold_setter", first_launch);

inline constexpr Hazard module_load{
    .scenario = "hidden_wait.first_launch",
    .cause =
        "Loading code waits for all running kernels, and a library loads its own on first use. That is a "
        "deadlock only if one of those kernels waits for this process.",
    .advice =
        "If it does, make this call once before any kernel starts to wait, or set "
        "CUDA_MODULE_LOADING=EAGER.",
    .cure = Change::eager_loading};

inline constexpr Hazard free_device{
    .scenario = "hidden_wait.free",
    .cause =
        "Freeing memory waits for the whole device. That is a deadlock only if a kernel waits for this "
        "process.",
    .advice = "If it does, use cudaMallocAsync and cudaFreeAsync, or free once no kernel is waiting."};

inline constexpr Hazard free_host{
    .scenario = "hidden_wait.free_host",
    .cause = free_device.cause,
    .advice = "If it does, keep pinned buffers for reuse, and free them once no kernel is waiting."};

inline constexpr Hazard set_limit{
    .scenario = "hidden_wait.set_stack_size",
    .cause =
        "Changing a limit waits for the whole device. That is a deadlock only if a kernel waits for this "
        "process.",
    .advice = "If it does, set limits before the first launch."};

inline constexpr Hazard allocate{
    .scenario = "hidden_wait.malloc",
    .cause =
        "An allocation is allowed to wait for the device. That is a deadlock only if a kernel waits for "
        "this process.",
    .advice = "If it does, make the call before the kernel starts to wait, or after its release."};

inline constexpr Hazard allocate_host = shown_by("hidden_wait.host_alloc", allocate);

inline constexpr Hazard pageable_download{
    .scenario = "hidden_wait.pageable_download",
    .cause =
        "With pageable memory an Async copy may wait for its stream. That is a deadlock only if a kernel "
        "ahead waits for this process.",
    .advice =
        "If it does, copy through pinned memory. If the program syncs next anyway, look at the kernel "
        "instead."};

inline constexpr Hazard pageable_upload = shown_by("hidden_wait.pageable_upload", pageable_download);

inline constexpr Hazard full_queue{
    .scenario = "queue.depth",
    .cause =
        "A full queue blocks the next submission. That is a deadlock only if the work at its head waits "
        "for this process.",
    .advice = "If it does, release it before queuing more than a few hundred launches behind it."};

inline constexpr Hazard shared_connection{
    .scenario = "queue.connections_8",
    .cause =
        "Work that waits for its predecessor holds up every stream that shares its connection to the "
        "GPU. That is a deadlock only if the work at the head waits for one of those streams.",
    .advice =
        "If it does, raise CUDA_DEVICE_MAX_CONNECTIONS to the number of busy streams (32 at most), or "
        "declare each dependency with an event.",
    .cure = Change::many_connections};

inline constexpr Hazard one_connection = shown_by("queue.connections_1", shared_connection);

inline constexpr Hazard value_wait_on_one_connection =
    shown_by("memory_operation.wait_before_write_one_connection", shared_connection);

inline constexpr Hazard value_wait{
    .scenario = "memory_operation.wait_before_write",
    .cause = "CUDA cannot see the order that a value wait makes, and may put a later write behind it.",
    .advice = "Enqueue the write first, and tell CUDA of the dependency with an event."};

inline constexpr Hazard write_behind_legacy{
    .scenario = "default_stream.legacy_waits_for_blocking",
    .cause =
        "The legacy stream and the blocking streams wait for each other, so the write cannot run until "
        "the wait that it would end is over.",
    .advice = "Make the write from the host, or in a stream that was created with cudaStreamNonBlocking."};

inline constexpr Hazard legacy_waits{
    .scenario = "default_stream.legacy_waits_for_blocking",
    .cause =
        "The legacy stream and the blocking streams wait for each other. That is a deadlock only if the "
        "earlier work waits for the later.",
    .advice =
        "If it does, put the later work in a non-blocking stream. If the later work uses the results of "
        "the earlier, keep the order and look at the kernel instead."};

inline constexpr Hazard waits_for_legacy = shown_by("default_stream.blocking_waits_for_legacy", legacy_waits);

inline constexpr Hazard host_function_and_sync{
    .scenario = "host_function.lock_held_across_sync",
    .cause =
        "A host function holds its stream until it returns. That is a deadlock only if it needs a lock, "
        "or anything else, from a thread that waits for the stream.",
    .advice =
        "If it does, give that up before the CUDA call, or have the host function hand its work to a "
        "thread of your own."};

inline constexpr Hazard host_functions_in_turn{
    .scenario = "host_function.two_at_once",
    .cause =
        "A host function may keep all others from starting until it returns. That is a deadlock only if "
        "it waits for one of them.",
    .advice = "If it does, express the dependency with an event, and never wait inside a host function."};

inline constexpr Hazard oversized_grid{
    .scenario = "progress.grid_barrier_one_block_over",
    .cause =
        "The later blocks start only as earlier ones exit. That is a deadlock only if blocks wait for "
        "each other, as at a hand-made grid barrier.",
    .advice =
        "If they do, size the grid from the occupancy calculator and the multiprocessor count, and "
        "launch it cooperatively."};

inline constexpr Hazard launch_blocking{
    .scenario = "environment.launch_blocking_waiter",
    .cause =
        "With that setting a launch returns only once its kernel ends. That is a deadlock only if the "
        "kernel waits for this process.",
    .advice = "If it does, leave CUDA_LAUNCH_BLOCKING unset."};

inline constexpr Hazard unflushed{
    .scenario = "submission.launch_then_sleep",
    .cause =
        "A driver that batches, as under WDDM and WSL2, may keep work back until the next query or sync. A "
        "thread that "
        "watches memory for its result then waits for ever; one busy with something else would look the "
        "same.",
    .advice = "Call cudaStreamQuery in each turn of the wait; nothing else promises that the work starts."};

inline constexpr Hazard watchdog{
    .scenario = "watchdog.long_kernel",
    .cause =
        "The display watchdog ended a kernel that ran for too long. The process cannot use CUDA after that.",
    .advice =
        "Split the work into short launches and wait between them, or compute on a GPU with no display."};

inline constexpr Hazard use_after_fork{
    .scenario = "process.use_after_fork",
    .cause = "CUDA does not work in a child that was forked after it started.",
    .advice = "Fork before the first CUDA call, or have the child exec a fresh program."};

}  // namespace headway::diagnosis::hazards
