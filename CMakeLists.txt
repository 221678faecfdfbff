cmake_minimum_required(VERSION 4.4)
project(kvlease VERSION 0.1.0 DESCRIPTION "Distributed locks on Redis, shared with Java Redisson" LANGUAGES CXX)

include(CMakeDependentOption)

# There are no modules, and the scan would preprocess every source twice.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests; OFF builds the library alone" ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_CXX_EXTENSIONS OFF)
  # Only clang's -Wconversion includes signs.
  add_compile_options(-Wall -Wextra -Wpedantic -Wconversion $<$<CXX_COMPILER_ID:Clang>:-Wno-sign-conversion> -Wshadow
                      -Wno-missing-field-initializers)
endif()
cmake_dependent_option(KVLEASE_BUILD_TESTS "Build the tests" ON "PROJECT_IS_TOP_LEVEL;BUILD_TESTING" OFF)
option(KVLEASE_BUILD_EXAMPLES "Build the examples" ${KVLEASE_BUILD_TESTS})
option(KVLEASE_BUILD_BENCHMARKS "Build the benchmarks" ${KVLEASE_BUILD_TESTS})
option(KVLEASE_BUILD_FUZZER "Build the libFuzzer program, which needs Clang; see the fuzz preset" OFF)
option(KVLEASE_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})

include(cmake/dependencies.cmake)
add_subdirectory(src)

if(KVLEASE_INSTALL)
  include(cmake/install.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/debian_package.cmake)
  include(cmake/reference.cmake)
endif()

if(KVLEASE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
elseif(KVLEASE_BUILD_FUZZER)
  add_subdirectory(tests/fuzz)
endif()
if(KVLEASE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(KVLEASE_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
