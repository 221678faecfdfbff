add_executable(kvlease_kind_holder holder_main.cpp)
target_link_libraries(kvlease_kind_holder PRIVATE kvlease::kvlease)

kvlease_add_live_tests(kvlease_live_lock_tests PARTS 2
  async_test.cpp
  contract_test.cpp
  fair_test.cpp
  fault_test.cpp
  fencing_test.cpp
  java_test.cpp
  multi_test.cpp
  read_write_test.cpp)
target_compile_definitions(kvlease_live_lock_tests PRIVATE
                           "KVLEASE_KIND_HOLDER=\"$<TARGET_FILE:kvlease_kind_holder>\"")
add_dependencies(kvlease_live_lock_tests kvlease_kind_holder)

if(KVLEASE_BUILD_EXAMPLES)
  add_test(NAME Example.SingletonCron COMMAND "${PROJECT_SOURCE_DIR}/scripts/with-redis" $<TARGET_FILE:singleton_cron>)
  set_tests_properties(Example.SingletonCron PROPERTIES TIMEOUT 120 LABELS live_locks)
endif()
