# What `cmake --install` lays down. Every path in it is relative, so the tree can be moved.
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/etfast")
foreach(target IN ITEMS etfast etfast_shared etfast_executorch etfast_etdump etfast_etdump_shared)
  if(TARGET ${target})
    install(TARGETS ${target} EXPORT etfast-targets)
  endif()
endforeach()
foreach(target IN ITEMS etfast_cli etfast_run etfast_preload etfast_python)
  if(TARGET ${target})
    install(TARGETS ${target} LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
  endif()
endforeach()
# `make bundle` has left these, for devices.
install(CODE "file(GLOB bundles \"${PROJECT_SOURCE_DIR}/build/etfast-${PROJECT_VERSION}-*.tar.gz\")
  file(INSTALL \${bundles} DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_LIBDIR}\")")
install(DIRECTORY include/etfast TYPE INCLUDE)
install(EXPORT etfast-targets NAMESPACE etfast:: DESTINATION "${package_folder}")

file(RELATIVE_PATH ETFAST_PKGCONFIG_TO_PREFIX "/prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig" "/prefix")
configure_file(cmake/etfast.pc.in etfast.pc @ONLY)
configure_file(cmake/etfast-config.cmake.in etfast-config.cmake @ONLY)
write_basic_package_version_file(etfast-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/etfast.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES "${PROJECT_BINARY_DIR}/etfast-config.cmake"
              "${PROJECT_BINARY_DIR}/etfast-config-version.cmake" DESTINATION "${package_folder}")
