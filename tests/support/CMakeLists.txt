add_library(kvlease_test_support STATIC
  certificates.cpp
  child_process.cpp
  cluster_deployment.cpp
  deployment.cpp
  fault_proxy.cpp
  log_capture.cpp
  master_slave_deployment.cpp
  mock_server.cpp
  process_resources.cpp
  redis_connection.cpp
  redis_server.cpp
  sentinel_deployment.cpp
  socket.cpp)
target_include_directories(kvlease_test_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(kvlease_test_support PUBLIC kvlease::kvlease
                      PRIVATE fmt::fmt spdlog::spdlog OpenSSL::Crypto PkgConfig::kvlease_hiredis)

add_executable(kvlease_holder holder_main.cpp)
target_link_libraries(kvlease_holder PRIVATE kvlease_test_support)

set(java_source "${PROJECT_SOURCE_DIR}/tests/java")
set(java_class_path "${CMAKE_CURRENT_BINARY_DIR}/java/classpath")
file(GLOB_RECURSE java_files CONFIGURE_DEPENDS "${java_source}/src/*.java")
add_custom_command(
  OUTPUT "${java_class_path}"
  COMMAND "${java_source}/build" "${CMAKE_CURRENT_BINARY_DIR}/java"
  DEPENDS ${java_files} "${java_source}/build" "${java_source}/pom.xml"
  COMMENT "Building the Java Redisson peer"
  VERBATIM)
add_custom_target(kvlease_java_classes DEPENDS "${java_class_path}")
add_library(kvlease_java_peer INTERFACE)
target_compile_definitions(kvlease_java_peer INTERFACE "KVLEASE_JAVA_CLASS_PATH_FILE=\"${java_class_path}\"")
add_dependencies(kvlease_java_peer kvlease_java_classes)
