#pragma once

#include "harness/worker/explore/generator.hpp"

// The shapes of program that the explore.* scenarios run.
namespace headway::explore::mixes {

inline constexpr Mix::Work every_kind{
    .copy = 330, .host_function = 25, .value_write = 80, .allocation = 40, .graph = 40};

inline constexpr Mix all_calls{.work = every_kind,
                               .most_streams = 12,
                               .chain = 400,
                               .aim = 300,
                               .host_wait = 300,
                               .full_queue = 2,
                               .many_streams = 20,
                               .thread_switch = 8};
/// Two contexts take turns on the GPU, so each hold of a program with a second one takes milliseconds.
inline constexpr Mix contexts{.work = every_kind,
                              .steps = 80,
                              .most_streams = 12,
                              .chain = 400,
                              .host_wait = 300,
                              .thread_switch = 8,
                              .green_contexts = 900,
                              .second_context = 100};
inline constexpr Mix deep_queues{
    .work = every_kind, .chain = 300, .host_wait = 400, .full_queue = 50, .many_streams = 400};
inline constexpr Mix events{.steps = 200, .most_streams = 16, .chain = 750, .host_wait = 30, .lanes = 3};
inline constexpr Mix graphs{.work = {.copy = 100, .graph = 350},
                            .most_streams = 16,
                            .chain = 500,
                            .aim_at_node = 40,
                            .host_wait = 200};
inline constexpr Mix semaphores{.work = every_kind,
                                .most_streams = 12,
                                .chain = 200,
                                .aim = 400,
                                .host_wait = 300,
                                .thread_switch = 8,
                                .semaphore = 800};
inline constexpr Mix threads{
    .work = every_kind, .most_streams = 16, .chain = 600, .host_wait = 200, .thread_switch = 40, .lanes = 3};

}  // namespace headway::explore::mixes
