find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

add_executable(config_file_tests keys_test.cpp settings_test.cpp spring_test.cpp syntax_test.cpp)
target_include_directories(config_file_tests PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_compile_definitions(config_file_tests PRIVATE
  KVLEASE_CONFIG_FILE_DOCS="${PROJECT_SOURCE_DIR}/docs/configuration-files.md")
target_link_libraries(config_file_tests PRIVATE kvlease::kvlease GTest::gtest_main)
gtest_discover_tests(config_file_tests)
