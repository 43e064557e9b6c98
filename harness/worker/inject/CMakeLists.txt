# Objects, since a linker would leave an archive's declarations out.
add_library(headway_inject OBJECT EXCLUDE_FROM_ALL
  declare.cpp entry.cpp interposer.cpp legal_drivers.cpp load.cpp misorder.cpp controls/controls.cpp
  defects/events.cpp defects/graphs.cpp defects/host_side.cpp defects/litmus.cpp defects/memory.cpp
  defects/settings.cpp defects/streams.cpp)
headway_defaults(headway_inject)
target_link_libraries(headway_inject PUBLIC headway_batching headway_scenario)

set(driver_symbol _ZN7headway2os13driver_symbolENS0_13DriverLibraryEPKc)
target_compile_definitions(headway_inject PRIVATE HEADWAY_DRIVER_SYMBOL="${driver_symbol}")
file(STRINGS interposer.cpp wrapped REGEX "^INTERPOSE\\(")
list(TRANSFORM wrapped REPLACE "^INTERPOSE\\(([A-Za-z_]+),.*" "\\1")
list(APPEND wrapped main ${driver_symbol})
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
target_link_options(headway_inject INTERFACE ${wrapped})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS interposer.cpp)
