headway_library(headway_scenario
  SOURCES arena.cpp check.cpp child.cpp context.cpp gate.cpp graph.cpp hunt.cpp litmus.cpp main.cpp needs.cpp
    onlooker.cpp progress.cpp stream.cpp stress.cpp
  PUBLIC headway_supervisor headway_worker headway_kernels)
target_include_directories(headway_scenario INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
headway_publish(headway_scenario scenario)

# Not the library, which has a main of its own.
headway_tests(SOURCES hunt.cpp stress.cpp tests/hunt_test.cpp tests/stress_test.cpp)
