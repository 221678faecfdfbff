# A user's project. It sets no C++ standard and finds nothing else: the package must bring both.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(kvlease 0.1 REQUIRED)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE kvlease::kvlease)

# Each installed header also gets a source file of its own, to show that it compiles alone.
get_target_property(include_dir kvlease::kvlease INTERFACE_INCLUDE_DIRECTORIES)
file(GLOB_RECURSE headers RELATIVE "${include_dir}" "${include_dir}/kvlease/*.hpp")
if(NOT headers)
  message(FATAL_ERROR "No headers in ${include_dir}")
endif()
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT "alone/${header}.cpp" CONTENT "#include <${header}>\n")
  target_sources(consumer PRIVATE "${PROJECT_BINARY_DIR}/alone/${header}.cpp")
endforeach()
