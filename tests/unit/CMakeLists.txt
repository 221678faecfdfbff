kvlease_add_tests(kvlease_unit_tests
  fake_client.cpp
  fake_router.cpp
  model_objects.cpp
  model_wire.cpp
  acquire_test.cpp
  admission_model_test.cpp
  core_test.cpp
  engine_model_test.cpp
  follow_up_test.cpp
  hold_test.cpp
  interleaving_test.cpp
  protocol_test.cpp
  shared_queue_test.cpp
  topology_test.cpp)
target_include_directories(kvlease_unit_tests PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(kvlease_unit_tests PRIVATE kvlease_test_support fmt::fmt)
