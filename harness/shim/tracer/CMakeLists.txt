# The library that `headway diagnose` injects. It needs CUPTI's headers to build, and finds the library at run time.

find_path(HEADWAY_CUPTI_INCLUDE_DIR cupti_callbacks.h NO_DEFAULT_PATH
  HINTS ${headway_cuda_headers} ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include
    ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include ${HEADWAY_CUDA_HEADERS}/../extras/CUPTI/include)
if(NOT HEADWAY_CUPTI_INCLUDE_DIR)
  message(WARNING "The CUDA toolkit has no CUPTI headers, so the tracer is left out and `headway diagnose` will not "
    "trace programs. Install the toolkit's cuda-cupti-dev package, or set HEADWAY_CUPTI_INCLUDE_DIR.")
  return()
endif()
set(cupti_folder ${CUDAToolkit_LIBRARY_DIR})
if(CUDA_cupti_LIBRARY)
  cmake_path(GET CUDA_cupti_LIBRARY PARENT_PATH cupti_folder)
endif()

add_library(headway_cupti_headers INTERFACE)
target_include_directories(headway_cupti_headers SYSTEM INTERFACE
  ${HEADWAY_CUPTI_INCLUDE_DIR} ${headway_cuda_headers})
target_compile_features(headway_cupti_headers INTERFACE cxx_std_20)

add_library(headway-tracer MODULE linux/buffer_file.cpp linux/calls.cpp linux/injection.cpp linux/lookups.cpp
  linux/stacks.cpp linux/subscription.cpp linux/trace_writer.cpp)
headway_defaults(headway-tracer)
target_compile_definitions(headway-tracer PRIVATE "HEADWAY_CUPTI_FOLDER=\"${cupti_folder}\"")
target_compile_options(headway-tracer PRIVATE -O2)  # it runs in every CUDA call, whatever the build type
target_link_libraries(headway-tracer PRIVATE headway_batching headway_cupti_headers Threads::Threads ${CMAKE_DL_LIBS})
# It shares no C++ runtime and no symbol with the program, and stays loaded for the callbacks that point into it.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/linux/exports.map)
headway_carry_runtime(headway-tracer)
target_link_options(headway-tracer PRIVATE "LINKER:--version-script=${exports}" LINKER:-z,nodelete)
set_target_properties(headway-tracer PROPERTIES CXX_VISIBILITY_PRESET hidden LINK_DEPENDS ${exports} PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY "$<1:${Headway_BINARY_DIR}/libexec/headway>")
if(PROJECT_IS_TOP_LEVEL)
  install(TARGETS headway-tracer LIBRARY DESTINATION libexec/headway)
endif()

if(HEADWAY_TESTS)
  add_library(fake-cuda-driver SHARED tests/linux/fake_driver.cpp)
  headway_defaults(fake-cuda-driver)
  target_link_libraries(fake-cuda-driver PUBLIC headway_cupti_headers PRIVATE ${CMAKE_DL_LIBS})
  # It has the driver's name, and so a folder to itself.
  set_target_properties(fake-cuda-driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY "$<1:${Headway_BINARY_DIR}/tests/fake-driver>")

  headway_program(fake-cuda-program IN tests SOURCES tests/linux/fake_program.cpp LINK fake-cuda-driver Threads::Threads)
  target_compile_options(fake-cuda-program PRIVATE -g1 -O0)  # the tests look for its lines
  # Unlike a run path, this kind comes ahead of a real driver on LD_LIBRARY_PATH.
  target_link_options(fake-cuda-program PRIVATE LINKER:--disable-new-dtags)

  headway_tests(SOURCES tests/linux/tracer_test.cpp NEEDS fake-cuda-driver fake-cuda-program)
endif()
