headway_program(headway-scenarios IN libexec/headway
  SOURCES
    allocator.cpp async.cpp barrier.cpp capture.cpp cooperative.cpp copy.cpp counter.cpp default_stream.cpp dependent_launch.cpp
    environment.cpp error.cpp event.cpp explore.cpp graph.cpp handshake.cpp hidden_wait.cpp host_function.cpp
    litmus.cpp loading.cpp mapped_memory.cpp memory_operation.cpp printf.cpp process.cpp progress.cpp queue.cpp scheduling.cpp
    stream.cpp submission.cpp watchdog.cpp
    conditional_node.cpp device_graph.cpp graph_memory.cpp
    graphics.cpp graphics_semaphore.cpp
    ../harness/worker/turns/clear_up.cpp
    batch_copy.cpp contexts.cpp ipc.cpp ../harness/worker/sides/party.cpp ../harness/worker/sides/side.cpp
  LINK headway_explore headway_graphics headway_kernels_older headway_litmus)

# Under MPS, a program that holds dynamic parallelism can fail to load any of its kernels.
headway_program(headway-scenarios-cdp IN libexec/headway
  SOURCES dynamic_parallelism.cpp
  LINK headway_scenario headway_kernels_cdp)

set(patterns ${Headway_SOURCE_DIR}/harness/model/calls.hpp ${Headway_SOURCE_DIR}/harness/model/ordering.?pp)
foreach(folder conformance kernels harness/worker/scenario harness/worker/sides harness/worker/litmus harness/worker/explore
    harness/worker/explore/templates harness/worker/graphics harness/model/explore)
  foreach(extension cpp hpp cu cuh def inc)
    list(APPEND patterns ${Headway_SOURCE_DIR}/${folder}/*.${extension})
  endforeach()
endforeach()
file(GLOB all_that_runs CONFIGURE_DEPENDS ${patterns})
headway_digest_sources(headway-scenarios ${all_that_runs})
headway_digest_sources(headway-scenarios-cdp ${all_that_runs})
