kvlease_add_tests(kvlease_config_file_tests keys_test.cpp settings_test.cpp spring_test.cpp syntax_test.cpp)
target_include_directories(kvlease_config_file_tests PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_compile_definitions(kvlease_config_file_tests PRIVATE
  KVLEASE_CONFIG_FILE_DOCS="${PROJECT_SOURCE_DIR}/docs/configuration-files.md")
target_link_libraries(kvlease_config_file_tests PRIVATE kvlease_test_support)
