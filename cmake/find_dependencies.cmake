# Shared by the build and the installed package. Each search adds to two lists: kvlease_missing, with a line for the
# user if it fails, and kvlease_debian_depends, in the syntax of a Depends field.
set(kvlease_missing "")
set(kvlease_debian_depends "")

macro(kvlease_record name version found debian_package)
  list(APPEND kvlease_debian_depends "${debian_package}")
  if(NOT ${found})
    string(REGEX REPLACE " \\([^)]*\\)" "" kvlease_choices "${debian_package}")
    string(REPLACE "|" "or" kvlease_choices "${kvlease_choices}")
    list(APPEND kvlease_missing "  ${name} ${version} or later: install ${kvlease_choices}\n")
  endif()
endmacro()

# Further arguments go to find_package.
macro(kvlease_find name version debian_package)
  find_package(${name} ${version} QUIET ${ARGN})
  kvlease_record(${name} ${version} ${name}_FOUND "${debian_package}")
endmacro()

macro(kvlease_find_public_dependencies)
  find_package(Threads REQUIRED)
  # Debian 12's default Boost is too old.
  kvlease_find(Boost 1.81 "libboost-dev (>= 1.81) | libboost1.81-dev" CONFIG)
endmacro()

macro(kvlease_find_private_dependencies)
  kvlease_find(fmt 9.1 "libfmt-dev (>= 9.1)" CONFIG)
  kvlease_find(spdlog 1.10 "libspdlog-dev (>= 1:1.10)" CONFIG)
  kvlease_find(yaml-cpp 0.7 "libyaml-cpp-dev (>= 0.7)" CONFIG)
  kvlease_find(OpenSSL 3.0 "libssl-dev (>= 3.0)")
  # hiredis 0.14 has no CMake package.
  kvlease_find(PkgConfig 0.29 "pkgconf | pkg-config")
  if(PkgConfig_FOUND)
    pkg_check_modules(kvlease_hiredis QUIET IMPORTED_TARGET hiredis>=0.14)
  endif()
  kvlease_record(hiredis 0.14 kvlease_hiredis_FOUND "libhiredis-dev (>= 0.14)")
endmacro()

function(kvlease_describe_missing result)
  string(CONCAT text "kvlease needs these, which are missing or too old (package names are Debian's and Ubuntu's):\n"
         ${kvlease_missing})
  set(${result} "${text}" PARENT_SCOPE)
endfunction()
