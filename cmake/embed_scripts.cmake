# Writes the Lua files of LUA_DIR into the header OUTPUT: lock_hand_over.lua becomes scripts::lockHandOver.
# Redis has no `require`, so require('shared.x') is replaced by the text of shared/x.lua. Run with cmake -P.
file(GLOB files "${LUA_DIR}/*.lua")
set(header "#pragma once\n\n// Generated from lua/.\n\n#include <kvlease/detail/request.hpp>\n\n")
string(APPEND header "namespace kvlease::detail::scripts {\n\n")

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
    string(REPLACE "${statement}" "(function()\n${module}end)()" source "${source}")
  endwhile()
  string(SHA1 sha1 "${source}")
  string(APPEND header "inline constexpr Script ${name}{R\"lua(${source})lua\", \"${sha1}\"};\n\n")
endforeach()

file(WRITE "${OUTPUT}" "${header}}  // namespace kvlease::detail::scripts\n")
