# Embeds the Lua files of LUA_DIR: lock_hand_over.lua becomes scripts::lockHandOver, declared in HEADER and defined in
# SOURCE. The header is rewritten only if the names change, so editing a script recompiles one file.
# Redis has no `require`, so require('shared.x') is replaced by the text of shared/x.lua. Run with cmake -P.
cmake_minimum_required(VERSION 4.4)

file(GLOB files "${LUA_DIR}/*.lua")

foreach(file IN LISTS files)
  get_filename_component(name "${file}" NAME_WE)
  while(name MATCHES "^([^_]*)_(.)(.*)$")
    string(TOUPPER "${CMAKE_MATCH_2}" initial)
    set(name "${CMAKE_MATCH_1}${initial}${CMAKE_MATCH_3}")
  endwhile()
  file(READ "${file}" source)
  while(source MATCHES "require\\('shared\\.([a-z_]+)'\\)")
    set(statement "${CMAKE_MATCH_0}")
    file(READ "${LUA_DIR}/shared/${CMAKE_MATCH_1}.lua" module)
    # A module is evaluated at every call, so one that is only a function is spared the wrapper.
    if(module MATCHES "^(--[^\n]*\n)*return (function.*)$")
      string(REPLACE "${statement}" "(${CMAKE_MATCH_2})" source "${source}")
    else()
      string(REPLACE "${statement}" "(function()\n${module}end)()" source "${source}")
    endif()
  endwhile()
  string(SHA1 sha1 "${source}")
  set(announces false)
  if(source MATCHES "SPUBLISH")
    set(announces true)
  endif()
  string(APPEND declarations "extern const Script ${name};\n")
  string(APPEND definitions "constinit const Script ${name}{R\"lua(${source})lua\", \"${sha1}\", ${announces}};\n\n")
  string(APPEND all "&${name}, ")
endforeach()

file(CONFIGURE OUTPUT "${HEADER}" @ONLY CONTENT "#pragma once

// Generated from lua/.

#include <kvlease/detail/request.hpp>

#include <array>

namespace kvlease::detail::scripts {

@declarations@
inline constexpr std::array all{@all@};

}  // namespace kvlease::detail::scripts
")
file(WRITE "${SOURCE}" "#include <kvlease/detail/scripts.hpp>

namespace kvlease::detail::scripts {

${definitions}}  // namespace kvlease::detail::scripts
")
