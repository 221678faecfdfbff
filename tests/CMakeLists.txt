include(GoogleTest)

# kvlease_add_tests(NAME SOURCE... [EXCEPT PATTERNS]) builds one GoogleTest binary and gives CTest each of its tests
# that the filter PATTERNS does not match, labelled with the name of the calling directory.
function(kvlease_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" EXCEPT "")
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE kvlease::kvlease GTest::gtest_main)
  if(NOT CMAKE_UNITY_BUILD)
    # Most of a test file's compile time goes into the headers.
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 5)
  endif()
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME label)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       TEST_FILTER "*-${arg_EXCEPT}"
                       PROPERTIES TIMEOUT 120 LABELS ${label})
endfunction()

add_subdirectory(support)
add_subdirectory(unit)
add_subdirectory(config_file)
add_subdirectory(limits)
add_subdirectory(fuzz)
add_subdirectory(live)
add_subdirectory(live_data)
add_subdirectory(live_locks)
add_subdirectory(live_permits)
add_subdirectory(live_services)
add_subdirectory(live_topology)
add_subdirectory(torture)
add_subdirectory(docs)
