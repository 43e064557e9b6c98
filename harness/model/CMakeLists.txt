headway_library(headway_model
  SOURCES contradictions.cpp decision.cpp event.cpp fingerprint.cpp first_catalog.cpp injection.cpp judge.cpp
    ordering.cpp results.cpp results_json.cpp scenario.cpp shards.cpp
    explore/exploration.cpp explore/forms.cpp explore/program.cpp
  PUBLIC headway_base)

headway_tests(SOURCES tests/formats_test.cpp tests/judge_test.cpp tests/ordering_test.cpp tests/rules_test.cpp
  tests/shards_test.cpp)
