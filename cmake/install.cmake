include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/kvlease")

install(TARGETS kvlease EXPORT kvlease-targets)
install(EXPORT kvlease-targets NAMESPACE kvlease:: DESTINATION "${package_dir}")
# The second folder holds the header generated from lua/.
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/kvlease" "${PROJECT_BINARY_DIR}/include/kvlease" TYPE INCLUDE)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/kvlease")

get_target_property(library_type kvlease TYPE)
configure_file("${CMAKE_CURRENT_LIST_DIR}/kvlease-config.cmake.in" kvlease-config.cmake @ONLY)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/kvlease-config-version.cmake" COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/kvlease-config.cmake" "${PROJECT_BINARY_DIR}/kvlease-config-version.cmake"
        DESTINATION "${package_dir}")
