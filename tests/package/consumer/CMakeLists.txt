# A user's project. It sets no C++ standard and finds nothing else: kvlease must bring both.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)
enable_testing()

if(KVLEASE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(kvlease GIT_REPOSITORY "${KVLEASE_GIT_URL}" GIT_TAG origin/main)
  FetchContent_MakeAvailable(kvlease)
else()
  find_package(kvlease 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE kvlease::kvlease)
