set(targets config_targets.cpp pipeline_target.cpp reply_targets.cpp topology_targets.cpp)

if(KVLEASE_BUILD_TESTS)
  kvlease_add_tests(kvlease_fuzz_corpus_tests ${targets} corpus_test.cpp)
  target_include_directories(kvlease_fuzz_corpus_tests PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(kvlease_fuzz_corpus_tests PRIVATE fmt::fmt spdlog::spdlog)
  target_compile_definitions(kvlease_fuzz_corpus_tests PRIVATE KVLEASE_CORPUS="${CMAKE_CURRENT_SOURCE_DIR}/corpus")
endif()

if(KVLEASE_BUILD_FUZZER)
  # Only the layers that parse, since the rest of the library takes minutes to compile with instrumentation.
  set(src "${PROJECT_SOURCE_DIR}/src")
  file(GLOB parsers CONFIGURE_DEPENDS "${src}/config_file/*.cpp" "${src}/protocol/*.cpp" "${src}/topology/*_replies.cpp")
  list(APPEND parsers "${src}/topology/layout.cpp")
  foreach(name check_config error log server_url text worker_pool)
    list(APPEND parsers "${src}/core/${name}.cpp")
  endforeach()

  add_executable(kvlease_fuzzer ${targets} fuzzer_main.cpp ${parsers})
  target_compile_features(kvlease_fuzzer PRIVATE cxx_std_20)
  target_include_directories(kvlease_fuzzer PRIVATE "${PROJECT_SOURCE_DIR}/include" "${src}")
  target_link_libraries(kvlease_fuzzer PRIVATE Threads::Threads Boost::headers fmt::fmt spdlog::spdlog
                                               OpenSSL::Crypto PkgConfig::kvlease_hiredis ${kvlease_yaml_target})
  target_link_options(kvlease_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
