# Gives a worker a digest of its sources, so that two runs can tell whether they ran the same scenarios.

if(CMAKE_SCRIPT_MODE_FILE)
  # cmake -DLIST=<file that lists the sources> -DOUTPUT=<source file> -P SourceDigest.cmake
  file(READ "${LIST}" files)
  set(digests "")
  foreach(file IN LISTS files)
    file(READ "${file}" text)  # which drops the CR of a Windows checkout's line ends
    string(SHA256 digest "${text}")
    list(APPEND digests ${digest})
  endforeach()
  list(SORT digests)
  string(SHA256 digest "${digests}")
  file(WRITE "${OUTPUT}" "namespace headway {\nbool note_source_digest(const char* digest);\n"
    "extern const bool source_digest_is_noted = note_source_digest(\"${digest}\");\n}\n")
  return()
endif()

# headway_digest_sources(<worker> <file>...)
# The files' names and order do not count, nor does a file that the build generates.
function(headway_digest_sources worker)
  set(files "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    get_source_file_property(generated "${file}" GENERATED)
    if(EXISTS "${file}" AND NOT generated)
      list(APPEND files "${file}")
    endif()
  endforeach()
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/${worker}_digest")
  file(GENERATE OUTPUT "${stem}.txt" CONTENT "${files}")
  add_custom_command(OUTPUT "${stem}.cpp" DEPENDS "${CMAKE_CURRENT_FUNCTION_LIST_FILE}" "${stem}.txt" ${files} VERBATIM
    COMMAND ${CMAKE_COMMAND} "-DLIST=${stem}.txt" "-DOUTPUT=${stem}.cpp" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
  target_sources(${worker} PRIVATE "${stem}.cpp")
  # On its own, an edit to one kernel recompiles no scenario.
  set_source_files_properties("${stem}.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
