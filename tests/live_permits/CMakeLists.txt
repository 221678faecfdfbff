kvlease_add_live_tests(kvlease_permit_tests PARTS 2
  fixture.cpp
  # The contract, which runs on every topology.
  async_test.cpp
  java_test.cpp
  latch_test.cpp
  leased_permits_test.cpp
  rate_limiter_test.cpp
  semaphore_test.cpp
  token_bucket_test.cpp
  # What can go wrong around the servers.
  fault_test.cpp)

if(KVLEASE_BUILD_EXAMPLES)
  add_test(NAME Example.Gateway COMMAND "${PROJECT_SOURCE_DIR}/scripts/with-redis" $<TARGET_FILE:gateway>)
  add_test(NAME Example.WorkerPool COMMAND "${PROJECT_SOURCE_DIR}/scripts/with-redis" $<TARGET_FILE:worker_pool>)
  set_tests_properties(Example.Gateway Example.WorkerPool PROPERTIES TIMEOUT 120 LABELS live_permits)
endif()
