# How every Headway target is compiled, and where it lands.

function(headway_defaults target)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF
    COMPILE_WARNING_AS_ERROR ${HEADWAY_WERROR})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${Headway_SOURCE_DIR}>)
  if(MSVC)
    set(options /W4 /utf-8 /bigobj /Zc:preprocessor "/d1trimfile:${Headway_SOURCE_DIR}/")
    # Boost's headers would otherwise ask the linker for libraries that we do not use.
    target_compile_definitions(${target} PRIVATE BOOST_ALL_NO_LIB)
  else()
    # The prefix map keeps this machine's paths out of failure messages, and so out of results.
    set(options -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
      -Wno-missing-field-initializers "-fmacro-prefix-map=${Headway_SOURCE_DIR}/=")
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
      list(APPEND options -Wno-restrict)  # GCC bug 105329: a false alarm inside std::string
    elseif(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
      list(APPEND options -Wno-deprecated-declarations)  # a false alarm inside libstdc++ 12's stable_sort
    endif()
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${options}>")
endfunction()

# Links the C++ runtime in, unless a sanitizer has to stand in front of it.
function(headway_carry_runtime target)
  if(NOT WIN32 AND NOT CMAKE_CXX_FLAGS MATCHES sanitize)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
endfunction()

# headway_library(<name> SOURCES <file>... [PUBLIC <library>...] [PRIVATE <library>...])
function(headway_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(${name} STATIC ${arg_SOURCES})
  headway_defaults(${name})
  target_compile_features(${name} PUBLIC cxx_std_20)
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# headway_program(<name> IN <folder under the build tree> SOURCES <file>... [LINK <library>...])
function(headway_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "IN" "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  headway_defaults(${name})
  target_link_libraries(${name} PRIVATE ${arg_LINK})
  if(NOT arg_IN STREQUAL tests)
    headway_carry_runtime(${name})  # for other machines
  endif()
  # The generator expression stops multi-config generators from adding a folder of their own.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${Headway_BINARY_DIR}/${arg_IN}>")
endfunction()

# Compiles the files of a folder into the target, as the constants that <folder>.hpp declares.
function(headway_embed_templates target folder)
  cmake_path(ABSOLUTE_PATH folder)
  file(GLOB templates CONFIGURE_DEPENDS ${folder}/*)
  set(script ${Headway_SOURCE_DIR}/cmake/EmbedTemplates.cmake)
  set(embedded ${CMAKE_CURRENT_BINARY_DIR}/${target}_templates.cpp)
  add_custom_command(OUTPUT ${embedded} DEPENDS ${script} ${templates} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DOUTPUT=${embedded} -P ${script})
  target_sources(${target} PRIVATE ${embedded})
  # On its own, an edit to a template recompiles nothing else.
  set_source_files_properties(${embedded} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(${target} SYSTEM PRIVATE ${HEADWAY_MUSTACHE_INCLUDE_DIR})
endfunction()

# Gives a target the name that other projects know it by, installed or not.
function(headway_publish target name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    add_executable(Headway::${name} ALIAS ${target})
  else()
    add_library(Headway::${name} ALIAS ${target})
  endif()
endfunction()

# Builds the programs first, and names each to the target by a macro: fake-probe becomes FAKE_PROBE_PATH.
function(headway_needs_programs target)
  foreach(program IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "${program}_PATH" macro)
    string(TOUPPER ${macro} macro)
    target_compile_definitions(${target} PRIVATE "${macro}=\"$<TARGET_FILE:${program}>\"")
    add_dependencies(${target} ${program})
  endforeach()
endfunction()

# headway_tests(SOURCES <file>... [LINK <library>...] [NEEDS <program>...])
# Adds to harness-tests.
function(headway_tests)
  if(NOT HEADWAY_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "SOURCES;LINK;NEEDS")
  target_sources(harness-tests PRIVATE ${arg_SOURCES})
  target_link_libraries(harness-tests PRIVATE ${arg_LINK})
  headway_needs_programs(harness-tests ${arg_NEEDS})
endfunction()

# headway_benchmark(<name> SOURCES <file>... [NEEDS <program>...])
# Only ci/benchmark builds it.
function(headway_benchmark name)
  if(NOT HEADWAY_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;NEEDS")
  headway_program(${name} IN tests SOURCES ${arg_SOURCES} LINK headway_testing headway_tool)
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  headway_needs_programs(${name} ${arg_NEEDS})
endfunction()
