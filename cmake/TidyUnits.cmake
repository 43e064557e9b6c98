# clang-tidy spends most of its time in library headers, so it reads all host code as a few big units. This target
# is never built: it only puts those units in compile_commands.json.

add_library(headway_tidy OBJECT EXCLUDE_FROM_ALL)
headway_defaults(headway_tidy)
set_target_properties(headway_tidy PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
  # Programs share a unit, so each file's main goes in a namespace of its own.
  UNITY_BUILD_UNIQUE_ID HEADWAY_FILE
  UNITY_BUILD_CODE_BEFORE_INCLUDE "namespace { namespace HEADWAY_FILE { int main(int argc, char** argv); } } // NOLINT
#define main(...) HEADWAY_FILE::main(__VA_ARGS__)"
  UNITY_BUILD_CODE_AFTER_INCLUDE "#undef main")

# The unit for a file, given its path in the project. Empty if this configuration leaves the file to another.
function(headway_tidy_unit path result)
  if(NOT path MATCHES "^(harness|conformance)/.*\\.cpp$")
    set(unit "")  # clang cannot read the toolkit's device headers, and generated files are not there yet
  elseif(WIN32)
    if(path MATCHES "^harness/base/os/|/windows/")
      set(unit windows)
    else()
      set(unit "")
    endif()
  elseif(path MATCHES "/fake_cuda/")
    set(unit fake_cuda)  # it defines what the others only call
  elseif(path MATCHES "/stream_driver")
    set(unit stream_driver)  # and the tracer's fake driver defines the same functions
  elseif(path MATCHES "/(tests|testing)/" AND NOT path MATCHES "/(library|bare)_worker|/reproducer_host")
    set(unit tests)
  elseif(path MATCHES "^(conformance|harness/worker)/")
    set(unit workers)
  else()
    set(unit tool)
  endif()
  set(${result} "${unit}" PARENT_SCOPE)
endfunction()

# Takes in the sources of every target in and under a folder, and what they need to compile.
function(headway_tidy_gather folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(sources TARGET ${target} PROPERTY SOURCES)
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
      cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE path)
      headway_tidy_unit(${path} unit)
      if(NOT unit)
        continue()
      endif()
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
      target_sources(headway_tidy PRIVATE ${source})
      target_compile_definitions(headway_tidy PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
      target_include_directories(headway_tidy PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
      get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
      list(FILTER libraries EXCLUDE REGEX "^::@")  # CMake's marks on links made from another folder
      target_link_libraries(headway_tidy PRIVATE ${libraries})
    endforeach()
  endforeach()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    headway_tidy_gather(${child})
  endforeach()
endfunction()

headway_tidy_gather(${PROJECT_SOURCE_DIR}/harness)
if(TARGET headway_cuda)
  headway_tidy_gather(${PROJECT_SOURCE_DIR}/conformance)
endif()
