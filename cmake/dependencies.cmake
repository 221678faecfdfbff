include("${CMAKE_CURRENT_LIST_DIR}/find_dependencies.cmake")

kvlease_find_public_dependencies()
set(kvlease_shared_depends ${kvlease_debian_depends})
kvlease_find_private_dependencies()
set(kvlease_static_depends ${kvlease_debian_depends})

if(KVLEASE_BUILD_TESTS)
  kvlease_find(GTest 1.12 libgtest-dev CONFIG)
  kvlease_find(nlohmann_json 3.11 nlohmann-json3-dev CONFIG)
endif()
if(KVLEASE_BUILD_BENCHMARKS)
  kvlease_find(benchmark 1.7 libbenchmark-dev CONFIG)
endif()

if(kvlease_missing)
  kvlease_describe_missing(problem)
  if(KVLEASE_BUILD_TESTS)
    string(APPEND problem "-DBUILD_TESTING=OFF in a new build directory builds the library alone, which needs less.")
  endif()
  message(FATAL_ERROR "${problem}")
endif()

# yaml-cpp 0.8 moved its target into a namespace.
set(kvlease_yaml_target $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
