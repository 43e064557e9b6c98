# What accept.py runs.

headway_program(explore-benchmark IN tests SOURCES bare_worker.cpp LINK headway_explore)

# Every reproducer in a folder, linked over the interposed runtime.
set(HEADWAY_REPRODUCERS "" CACHE PATH "The reproducers that reproducers-injected holds")
headway_program(reproducers-injected IN tests SOURCES reproducer_host.cpp $<TARGET_OBJECTS:headway_interposer>
  LINK headway_scenario headway_wrapping)
set_target_properties(reproducers-injected PROPERTIES CUDA_STANDARD 17 UNITY_BUILD OFF)
if(HEADWAY_REPRODUCERS)
  file(GLOB reproducers ${HEADWAY_REPRODUCERS}/*.cu)
endif()
foreach(reproducer IN LISTS reproducers)
  cmake_path(GET reproducer STEM LAST_ONLY name)
  configure_file(wrapped_reproducer.cu.in ${name}.cu)
  target_sources(reproducers-injected PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
endforeach()
