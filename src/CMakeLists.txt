set(generated_include "${PROJECT_BINARY_DIR}/include")
set(scripts_header "${generated_include}/kvlease/detail/scripts.hpp")
set(scripts_source "${PROJECT_BINARY_DIR}/scripts.cpp")
file(GLOB_RECURSE lua_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/lua/*.lua")
add_custom_command(
  OUTPUT "${scripts_source}" "${scripts_header}"
  COMMAND "${CMAKE_COMMAND}" "-DLUA_DIR=${PROJECT_SOURCE_DIR}/lua" "-DHEADER=${scripts_header}"
          "-DSOURCE=${scripts_source}" -P "${PROJECT_SOURCE_DIR}/cmake/embed_scripts.cmake"
  DEPENDS ${lua_files} "${PROJECT_SOURCE_DIR}/cmake/embed_scripts.cmake"
  COMMENT "Embedding the Lua scripts"
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(kvlease ${sources} "${scripts_source}" "${scripts_header}")
add_library(kvlease::kvlease ALIAS kvlease)
set_target_properties(kvlease PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(kvlease PUBLIC cxx_std_20)
target_include_directories(kvlease
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<BUILD_INTERFACE:${generated_include}>"
  PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(kvlease
  PUBLIC Threads::Threads Boost::headers
  PRIVATE fmt::fmt spdlog::spdlog PkgConfig::kvlease_hiredis OpenSSL::SSL ${kvlease_yaml_target})
