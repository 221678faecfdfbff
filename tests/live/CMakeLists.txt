add_library(kvlease_live_fixture STATIC fixture.cpp java_peer.cpp)
target_link_libraries(kvlease_live_fixture PUBLIC kvlease_test_support GTest::gtest)
target_compile_definitions(kvlease_live_fixture PRIVATE "KVLEASE_HOLDER=\"$<TARGET_FILE:kvlease_holder>\"")
target_link_libraries(kvlease_live_fixture PRIVATE kvlease_java_peer)
add_dependencies(kvlease_live_fixture kvlease_holder)

# kvlease_add_live_tests(NAME PARTS n SOURCE...) is kvlease_add_tests with the fixture. On the topologies of several
# servers, the contract tests run in n parts, and those of one part share their servers.
function(kvlease_add_live_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" PARTS "")
  kvlease_add_tests(${name} ${arg_UNPARSED_ARGUMENTS} EXCEPT "*/masterSlave:*/sentinel:*/cluster")
  target_link_libraries(${name} PRIVATE kvlease_live_fixture)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME label)
  foreach(topology masterSlave sentinel cluster)
    foreach(part RANGE 1 ${arg_PARTS})
      math(EXPR index "${part} - 1")
      set(test ${label}.Part${part}/${topology})
      add_test(NAME ${test} COMMAND ${name} --gtest_filter=*/${topology})
      set_tests_properties(${test} PROPERTIES
                           ENVIRONMENT "GTEST_TOTAL_SHARDS=${arg_PARTS};GTEST_SHARD_INDEX=${index}"
                           LABELS ${label} COST 30)
    endforeach()
  endforeach()
endfunction()

kvlease_add_live_tests(kvlease_live_tests PARTS 3
  # The contract, which runs on every topology.
  async_test.cpp
  java_test.cpp
  lease_test.cpp
  lock_test.cpp
  waiting_test.cpp
  # One server, and what can go wrong around it.
  config_test.cpp
  lifecycle_test.cpp
  network_fault_test.cpp
  server_state_test.cpp)
