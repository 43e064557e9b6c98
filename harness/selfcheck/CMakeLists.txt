headway_library(headway_selfcheck SOURCES selfcheck.cpp selfcheck_json.cpp table.cpp PUBLIC headway_report)

headway_tests(SOURCES tests/recorded_test.cpp tests/selfcheck_test.cpp LINK headway_selfcheck)
