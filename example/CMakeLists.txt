cmake_minimum_required(VERSION 3.25)
project(Example LANGUAGES CXX CUDA)
enable_testing()

# From its git repository if one is given, and otherwise installed.
set(HEADWAY_REPOSITORY "" CACHE STRING "Headway's git URL")
set(HEADWAY_TAG main CACHE STRING "The commit or tag to fetch")
if(HEADWAY_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(Headway GIT_REPOSITORY ${HEADWAY_REPOSITORY} GIT_TAG ${HEADWAY_TAG})
  FetchContent_MakeAvailable(Headway)
else()
  find_package(Headway REQUIRED)
endif()

# Scenarios of this project's own.
headway_add_scenarios(scenarios SOURCES scenarios.cpp doubler.cu PLATFORMS platforms/scenarios)

# A test that knows nothing of Headway, and is expected to hang on some platforms.
add_executable(poll_test poll_test.cu)
if(MSVC)
  target_compile_options(poll_test PRIVATE -Xcompiler=/Zc:preprocessor)  # CCCL's headers need it from CUDA 13.2
endif()
headway_add_test(NAME app.poll_without_query TIMEOUT 10 PLATFORMS platforms/tests COMMAND poll_test)
