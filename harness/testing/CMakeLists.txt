headway_library(headway_testing SOURCES samples.cpp scratch_folder.cpp PUBLIC headway_model GTest::gmock)
target_compile_definitions(headway_testing PUBLIC "SOURCE_TREE_PATH=\"${PROJECT_SOURCE_DIR}\"")
