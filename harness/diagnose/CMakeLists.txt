headway_library(headway_diagnose
  SOURCES backlog.cpp diagnosis.cpp diagnosis_text.cpp documents.cpp experiments.cpp phrases.cpp record_folder.cpp
    record_reader.cpp rules.cpp situation.cpp symbols.cpp traced_run.cpp
  PUBLIC headway_supervisor)
target_link_libraries(headway PRIVATE headway_diagnose)

headway_tests(SOURCES tests/command_test.cpp tests/recorded_test.cpp tests/rules_test.cpp LINK headway_diagnose)
if(NOT WIN32)
  headway_tests(SOURCES tests/linux/terminal_test.cpp)
endif()

if(HEADWAY_TESTS AND TARGET headway_cuda AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  # For tests/gpu/accept.py. Each file is a module of its own, and each caller keeps its frame and its line.
  headway_program(diagnose-specimens IN tests SOURCES tests/gpu/cold_setter.cu tests/gpu/specimens.cu LINK headway_cuda)
  set_target_properties(diagnose-specimens PROPERTIES CUDA_STANDARD 17 UNITY_BUILD OFF)
  target_compile_options(diagnose-specimens PRIVATE -g -Xcompiler=-fno-optimize-sibling-calls -Wno-deprecated-gpu-targets)
endif()

add_subdirectory(../tracer ../tracer)
