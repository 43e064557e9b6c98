if(NOT headway_cuda_headers OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

# It takes only the toolkit's headers, so that a library loaded into any program can use it.
headway_library(headway_batching SOURCES batching/batch.cpp PUBLIC Threads::Threads)
target_include_directories(headway_batching SYSTEM PUBLIC ${headway_cuda_headers})
set_target_properties(headway_batching PROPERTIES POSITION_INDEPENDENT_CODE ON)
headway_tests(SOURCES batching/tests/batch_test.cpp LINK headway_batching)

add_subdirectory(tracer)
