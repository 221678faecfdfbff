include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

get_target_property(library_type kvlease TYPE)

install(TARGETS kvlease EXPORT kvlease-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
# The second folder holds the header generated from lua/.
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/kvlease" "${PROJECT_BINARY_DIR}/include/kvlease" TYPE INCLUDE)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/kvlease")

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/kvlease")
install(EXPORT kvlease-targets NAMESPACE kvlease:: DESTINATION "${package_dir}")
configure_file("${CMAKE_CURRENT_LIST_DIR}/kvlease-config.cmake.in" kvlease-config.cmake @ONLY)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/kvlease-config-version.cmake" COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/kvlease-config.cmake" "${PROJECT_BINARY_DIR}/kvlease-config-version.cmake"
              "${CMAKE_CURRENT_LIST_DIR}/find_dependencies.cmake"
        DESTINATION "${package_dir}")

# Not Requires.private: with only a static library installed, `pkg-config --libs` must link without --static.
set(pc_requires "")
if(library_type STREQUAL "STATIC_LIBRARY")
  set(pc_requires "fmt spdlog yaml-cpp openssl hiredis")
endif()
file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file("${CMAKE_CURRENT_LIST_DIR}/kvlease.pc.in" kvlease.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/kvlease.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
