kvlease_add_live_tests(kvlease_service_tests PARTS 1
  async_test.cpp
  blocking_queue_test.cpp
  guard_test.cpp
  java_test.cpp
  metrics_test.cpp
  script_test.cpp
  topic_test.cpp)
# One translation unit instantiates the collections' templates once.
set_target_properties(kvlease_service_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

if(KVLEASE_BUILD_EXAMPLES)
  target_compile_definitions(kvlease_service_tests PRIVATE "KVLEASE_PROMETHEUS_EXAMPLE=\"$<TARGET_FILE:prometheus>\"")
  add_dependencies(kvlease_service_tests prometheus)
endif()
