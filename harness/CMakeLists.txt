if(WIN32)
  set(port windows)
else()
  set(port linux)
endif()

if(HEADWAY_TESTS)
  # One program for every folder's tests, so that a unity build reads GoogleTest's headers only a few times.
  headway_program(harness-tests IN tests LINK headway_testing headway_tool GTest::gmock_main)
  target_compile_options(harness-tests PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)  # it builds far sooner
  include(GoogleTest)
  gtest_discover_tests(harness-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS harness TIMEOUT 120)
endif()

# README.md says which of these may use which, and ci/checks/layers holds them to it.
add_subdirectory(base)
add_subdirectory(model)
add_subdirectory(shim)
add_subdirectory(worker)
add_subdirectory(tool)
if(HEADWAY_TESTS)
  add_subdirectory(testing)
endif()
