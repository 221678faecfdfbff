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
