# All that makes and judges programs is free of CUDA. Only the second library runs them.
headway_library(headway_programs
  SOURCES checker.cpp generator.cpp plan.cpp reproducer.cpp script.cpp shrinker.cpp step_order.cpp witness.cpp
  PUBLIC headway_model)
headway_embed_templates(headway_programs templates)

headway_library(headway_explore
  SOURCES board.cpp campaign.cpp contexts.cpp executor.cpp operands.cpp semaphores.cpp
  PUBLIC headway_graphics headway_programs headway_scenario)
set_target_properties(headway_programs headway_explore PROPERTIES EXCLUDE_FROM_ALL ON)

headway_tests(SOURCES tests/checker_test.cpp tests/generator_test.cpp tests/shrinker_test.cpp LINK headway_programs)
if(HEADWAY_TESTS AND TARGET headway_cuda AND NOT WIN32)
  headway_tests(SOURCES tests/reproducer_test.cpp)
  target_compile_definitions(harness-tests PRIVATE "NVCC_PATH=\"${CMAKE_CUDA_COMPILER}\"")
endif()

if(HEADWAY_TESTS AND TARGET headway_cuda AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_subdirectory(tests/gpu EXCLUDE_FROM_ALL)
endif()
