kvlease_add_live_tests(kvlease_data_tests PARTS 1
  # The contract, which runs on every topology.
  async_test.cpp
  collections_test.cpp
  undecodable_test.cpp
  # One deployment each.
  codec_test.cpp
  fault_test.cpp
  java_test.cpp
  model_test.cpp
  scale_test.cpp)
target_link_libraries(kvlease_data_tests PRIVATE nlohmann_json::nlohmann_json)
# One translation unit instantiates the collections' templates once instead of eight times.
set_target_properties(kvlease_data_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
