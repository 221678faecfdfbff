set(java_source "${PROJECT_SOURCE_DIR}/tests/java")
set(java_class_path "${CMAKE_CURRENT_BINARY_DIR}/java/classpath")
file(GLOB_RECURSE java_files CONFIGURE_DEPENDS "${java_source}/src/*.java")
add_custom_command(
  OUTPUT "${java_class_path}"
  COMMAND "${java_source}/build" "${CMAKE_CURRENT_BINARY_DIR}/java"
  DEPENDS ${java_files} "${java_source}/build" "${java_source}/pom.xml"
  COMMENT "Building the Java Redisson peer"
  VERBATIM)
add_custom_target(kvlease_java_peer DEPENDS "${java_class_path}")

add_library(kvlease_live_fixture STATIC fixture.cpp)
target_link_libraries(kvlease_live_fixture PUBLIC kvlease_test_support GTest::gtest)
target_compile_definitions(kvlease_live_fixture PRIVATE "KVLEASE_HOLDER=\"$<TARGET_FILE:kvlease_holder>\"")
add_dependencies(kvlease_live_fixture kvlease_holder)

kvlease_add_tests(kvlease_live_tests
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
  server_state_test.cpp
  EXCEPT "*/masterSlave:*/sentinel:*/cluster")
target_link_libraries(kvlease_live_tests PRIVATE kvlease_live_fixture)
set_property(SOURCE java_test.cpp PROPERTY COMPILE_DEFINITIONS "KVLEASE_JAVA_CLASS_PATH_FILE=\"${java_class_path}\"")
add_dependencies(kvlease_live_tests kvlease_java_peer)

# On these topologies, the contract tests of one part share their servers.
set(parts 3)
foreach(topology masterSlave sentinel cluster)
  foreach(part RANGE 1 ${parts})
    math(EXPR index "${part} - 1")
    add_test(NAME Contract.Part${part}/${topology} COMMAND kvlease_live_tests --gtest_filter=*/${topology})
    set_tests_properties(Contract.Part${part}/${topology} PROPERTIES
                         ENVIRONMENT "GTEST_TOTAL_SHARDS=${parts};GTEST_SHARD_INDEX=${index}" LABELS live COST 30)
  endforeach()
endforeach()
