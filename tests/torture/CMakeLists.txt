add_library(kvlease_torture_checker STATIC
  check_counts.cpp check_holds.cpp checker.cpp history.cpp object_history.cpp report.cpp)
target_include_directories(kvlease_torture_checker PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_compile_features(kvlease_torture_checker PUBLIC cxx_std_20)
target_link_libraries(kvlease_torture_checker PUBLIC fmt::fmt)

kvlease_add_tests(kvlease_torture_tests checker_test.cpp)
target_link_libraries(kvlease_torture_tests PRIVATE kvlease_torture_checker)

add_library(kvlease_torture_workload OBJECT worker_main.cpp)
target_link_libraries(kvlease_torture_workload PUBLIC kvlease_test_support fmt::fmt spdlog::spdlog)
add_executable(kvlease_torture_worker)
target_link_libraries(kvlease_torture_worker PRIVATE kvlease_torture_workload)

add_executable(kvlease_torture arena.cpp client_process.cpp main.cpp options.cpp run.cpp topologies.cpp)
target_link_libraries(kvlease_torture PRIVATE kvlease_torture_checker kvlease_test_support kvlease_java_peer)
target_compile_definitions(kvlease_torture PRIVATE "KVLEASE_TORTURE_WORKER=\"$<TARGET_FILE:kvlease_torture_worker>\"")
add_dependencies(kvlease_torture kvlease_torture_worker)

foreach(topology single masterSlave)
  add_test(NAME torture.KeepsEveryPromiseUnderFaults/${topology}
           COMMAND kvlease_torture --seed 1 --seconds 20 --topology ${topology} --history "${CMAKE_CURRENT_BINARY_DIR}/runs")
  set_tests_properties(torture.KeepsEveryPromiseUnderFaults/${topology} PROPERTIES LABELS torture COST 40)
endforeach()

# A worker that breaks a promise, built only on request. The linker takes its edited copy of SOURCE instead of the
# library's own. The build fails if sed's EDIT changes nothing.
function(kvlease_add_worker_without promise source edit)
  set(original "${PROJECT_SOURCE_DIR}/src/${source}")
  add_custom_command(
    OUTPUT without_${promise}.cpp
    COMMAND sh -c [[sed "$1" "$2" >"$3" && ! cmp "$2" "$3" >/dev/null]] sh "${edit}" "${original}" without_${promise}.cpp
    DEPENDS "${original}"
    VERBATIM)
  set(worker kvlease_torture_worker_without_${promise})
  add_executable(${worker} EXCLUDE_FROM_ALL without_${promise}.cpp)
  set_target_properties(${worker} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(${worker} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(${worker} PRIVATE kvlease_torture_workload PkgConfig::kvlease_hiredis OpenSSL::SSL)
endfunction()

kvlease_add_worker_without(resend-check topology/node_router.cpp "s/call.request.resend == Resend::unsafe/false/")
kvlease_add_worker_without(local-deadline coordination/hold.cpp
  "s/validityEnd(sentAt, claim.terms.length)/claim.terms.renewed ? sentAt + std::chrono::hours{24} : &/")
