# It has the driver's name, so that a worker which looks for the driver API finds that here too.
add_library(fake-cuda SHARED device.cpp driver.cpp graphs.cpp runtime.cpp)
headway_defaults(fake-cuda)
target_compile_features(fake-cuda PUBLIC cxx_std_20)
target_include_directories(fake-cuda SYSTEM PUBLIC ${headway_cuda_headers})
target_link_libraries(fake-cuda PRIVATE Threads::Threads)
set_target_properties(fake-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY "$<1:${Headway_BINARY_DIR}/tests/fake-cuda>")

# Unlike a run path, this kind comes ahead of a real driver on LD_LIBRARY_PATH.
target_link_options(fake-cuda INTERFACE LINKER:--disable-new-dtags)

add_library(fake-kernels OBJECT kernels.cpp)
headway_defaults(fake-kernels)
target_link_libraries(fake-kernels PUBLIC fake-cuda)

# A worker on the fake takes the scenario library's objects, since the library would bring the real runtime with it.
function(headway_worker_on_fake name)
  headway_program(${name} IN tests SOURCES ${ARGN} $<TARGET_OBJECTS:headway_scenario>)
  target_link_libraries(${name} PRIVATE fake-kernels headway_worker)
endfunction()

headway_worker_on_fake(library-worker ../../worker/scenario/tests/library_worker.cpp)
headway_tests(SOURCES ../../worker/scenario/tests/library_test.cpp NEEDS library-worker)

# The real graphics.* scenarios, with this build's clients and with those of a build that has no headers.
set(graphics ../../worker/graphics)
headway_worker_on_fake(graphics-worker ${PROJECT_SOURCE_DIR}/conformance/graphics.cpp
  ${PROJECT_SOURCE_DIR}/conformance/graphics_semaphore.cpp ${graphics}/semaphore.cpp ${graphics}/tests/graphics_worker.cpp)
target_link_libraries(graphics-worker PRIVATE headway_clients)
headway_worker_on_fake(headerless-worker $<TARGET_OBJECTS:graphics-worker> ${graphics}/client.cpp ${graphics}/no_egl.cpp
  ${graphics}/no_vulkan.cpp)
headway_tests(SOURCES ${graphics}/tests/graphics_test.cpp NEEDS graphics-worker headerless-worker)

# The real explore.* scenarios, as they are and over the interposer.
headway_worker_on_fake(explore-worker ${PROJECT_SOURCE_DIR}/conformance/explore.cpp ../../worker/turns/clear_up.cpp
  ${graphics}/semaphore.cpp ${graphics}/tests/graphics_worker.cpp $<TARGET_OBJECTS:headway_explore>)
headway_worker_on_fake(explore-worker-injected
  $<TARGET_OBJECTS:explore-worker> $<TARGET_OBJECTS:headway_explore> $<TARGET_OBJECTS:headway_interposer>)
target_link_libraries(explore-worker PRIVATE headway_clients headway_programs)
target_link_libraries(explore-worker-injected PRIVATE headway_clients headway_programs headway_wrapping)
set(manifest ${PROJECT_BINARY_DIR}/tests/explore-suite.json)
headway_suite(explore-suite MANIFEST ${manifest} PLATFORMS ${PROJECT_SOURCE_DIR}/harness/testing/fake_cuda/platforms
  PROBE fake-probe WORKERS explore-worker)
target_compile_definitions(harness-tests PRIVATE "EXPLORE_SUITE_PATH=\"${manifest}\"")
headway_tests(SOURCES ../../worker/explore/tests/explore_test.cpp NEEDS explore-worker explore-worker-injected)
