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

kvlease_add_tests(kvlease_live_tests
  fixture.cpp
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
target_link_libraries(kvlease_live_tests PRIVATE kvlease_test_support)
set_property(SOURCE fixture.cpp PROPERTY COMPILE_DEFINITIONS "KVLEASE_HOLDER=\"$<TARGET_FILE:kvlease_holder>\"")
set_property(SOURCE java_test.cpp PROPERTY COMPILE_DEFINITIONS "KVLEASE_JAVA_CLASS_PATH_FILE=\"${java_class_path}\"")
add_dependencies(kvlease_live_tests kvlease_holder kvlease_java_peer)
