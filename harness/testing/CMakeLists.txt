# Apart from the other helpers, so that the misbehaving child starts without GoogleTest.
headway_library(headway_faults SOURCES faults/faults.cpp faults/${port}/tricks.cpp PUBLIC headway_base)
headway_program(misbehaving-child IN tests SOURCES faults/misbehaving_child.cpp LINK headway_faults)

headway_library(headway_testing SOURCES samples.cpp scratch_folder.cpp PUBLIC headway_faults headway_model GTest::gmock)
target_compile_definitions(headway_testing PUBLIC "SOURCE_TREE_PATH=\"${PROJECT_SOURCE_DIR}\"")

headway_program(fake-probe IN tests SOURCES fake_suite/fake_probe.cpp LINK headway_facts)
headway_program(fake-worker IN tests SOURCES fake_suite/fake_worker.cpp LINK headway_worker)
foreach(variant injected unordered)
  add_custom_command(TARGET fake-worker POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:fake-worker>
    $<TARGET_FILE_DIR:fake-worker>/fake-worker-${variant}${CMAKE_EXECUTABLE_SUFFIX})
endforeach()
set(manifest ${PROJECT_BINARY_DIR}/tests/fake-suite.json)
headway_suite(fake-suite MANIFEST ${manifest} PLATFORMS ${CMAKE_CURRENT_SOURCE_DIR}/fake_suite/platforms
  PROBE fake-probe WORKERS fake-worker)

headway_tests(SOURCES bench.cpp NEEDS headway fake-probe fake-worker)
target_compile_definitions(harness-tests PRIVATE "FAKE_SUITE_PATH=\"${manifest}\"")

if(NOT WIN32)
  add_library(fake-library MODULE fake_suite/fake_library.cpp)
  headway_defaults(fake-library)
  headway_tests(NEEDS fake-library)
endif()

if(headway_cuda_headers AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_subdirectory(fake_cuda)
endif()
