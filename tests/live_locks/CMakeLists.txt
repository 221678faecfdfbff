kvlease_add_live_tests(kvlease_live_lock_tests PARTS 2
  async_test.cpp
  contract_test.cpp
  fair_test.cpp
  fault_test.cpp
  fencing_test.cpp
  java_test.cpp
  multi_test.cpp
  read_write_test.cpp)

if(KVLEASE_BUILD_EXAMPLES)
  add_test(NAME Example.SingletonCron COMMAND "${PROJECT_SOURCE_DIR}/scripts/with-redis" $<TARGET_FILE:singleton_cron>)
  set_tests_properties(Example.SingletonCron PROPERTIES TIMEOUT 120 LABELS live_locks)
endif()
