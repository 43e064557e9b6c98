# It has the driver's name, so that a worker which looks for the driver API finds that here too.
add_library(fake-cuda SHARED device.cpp runtime.cpp)
headway_defaults(fake-cuda)
target_compile_features(fake-cuda PUBLIC cxx_std_20)
target_include_directories(fake-cuda SYSTEM PUBLIC ${headway_cuda_headers})
target_link_libraries(fake-cuda PRIVATE Threads::Threads)
set_target_properties(fake-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY "$<1:${Headway_BINARY_DIR}/tests/fake-cuda>")

# It takes the scenario library's objects, since the library itself would bring the real runtime with it.
headway_program(library-worker IN tests
  SOURCES kernels.cpp ../../worker/scenario/tests/library_worker.cpp $<TARGET_OBJECTS:headway_scenario>
  LINK fake-cuda headway_worker)
# Unlike a run path, this kind comes ahead of a real driver on LD_LIBRARY_PATH.
target_link_options(fake-cuda INTERFACE LINKER:--disable-new-dtags)
set_source_files_properties(kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

headway_tests(SOURCES ../../worker/scenario/tests/library_test.cpp NEEDS library-worker)
