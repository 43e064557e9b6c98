file(GLOB templates CONFIGURE_DEPENDS templates/*)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/templates.cpp)
add_custom_command(OUTPUT ${embedded} DEPENDS embed_templates.cmake ${templates} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/templates -DOUTPUT=${embedded}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_templates.cmake)

headway_library(headway_report
  SOURCES annotations.cpp comparison_view.cpp junit.cpp litmus_table.cpp litmus_view.cpp markup.cpp matrix_view.cpp
    reference_pages.cpp render.cpp scenarios_view.cpp summary_view.cpp terminal.cpp timeline_view.cpp wording.cpp
    ${embedded}
  PUBLIC headway_compare headway_coverage headway_expectations)
target_include_directories(headway_report SYSTEM PRIVATE ${HEADWAY_MUSTACHE_INCLUDE_DIR})
# On its own, an edit to a template recompiles nothing else.
set_source_files_properties(${embedded} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

headway_tests(
  SOURCES tests/reference_pages_test.cpp tests/report_test.cpp tests/terminal_test.cpp
  LINK headway_report)

if(HEADWAY_TESTS)
  headway_program(report-benchmark IN tests SOURCES benchmark.cpp LINK headway_report headway_faults headway_testing)
  set_target_properties(report-benchmark PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
