add_executable(kvlease_contender contender_main.cpp)
target_link_libraries(kvlease_contender PRIVATE kvlease::kvlease)

kvlease_add_tests(kvlease_topology_tests
  cluster_test.cpp
  connection_test.cpp
  failover_test.cpp
  replica_test.cpp
  sentinel_test.cpp
  tls_test.cpp)
target_link_libraries(kvlease_topology_tests PRIVATE kvlease_live_fixture)
set_property(SOURCE failover_test.cpp PROPERTY COMPILE_DEFINITIONS "KVLEASE_CONTENDER=\"$<TARGET_FILE:kvlease_contender>\"")
add_dependencies(kvlease_topology_tests kvlease_contender)
