# cmake --install, with a package config and pkg-config files, and a .deb from CPack.
include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/thunkery)
set(pc_folder ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
# Relative to the .pc file, so that they hold under any prefix.
foreach(folder LIBDIR INCLUDEDIR)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_${folder}
    BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig OUTPUT_VARIABLE pc_${folder})
endforeach()

add_custom_target(libraries)

function(thunkery_install_library name requires abseil private_libraries flags)
  add_dependencies(libraries ${name} ${name}-shared)
  install(TARGETS ${name} ${name}-shared EXPORT thunkery)
  # So that one shared library finds another under any prefix.
  set_target_properties(${name}-shared PROPERTIES INSTALL_RPATH $ORIGIN)
  list(TRANSFORM abseil PREPEND absl_)
  list(JOIN abseil " " abseil)
  configure_file(cmake/thunkery.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${pc_folder})
endfunction()

set(private_libraries "${THUNKERY_HOST_FIRST} -lmimalloc")
if(THUNKERY_USES_LIBUNWIND)
  string(APPEND private_libraries " -lunwind")
endif()
foreach(variant IN LISTS THUNKERY_VARIANTS)
  thunkery_variant_suffix(${variant} suffix)
  string(TOUPPER "${suffix}" flags)
  string(REPLACE - -DTHUNKERY_ flags "${flags}")
  install(TARGETS thunkery-headers-${variant} EXPORT thunkery)
  thunkery_install_library(thunkery${suffix} "" "${THUNKERY_ABSEIL}" ${private_libraries} "${flags}")
  if(THUNKERY_GMP)
    thunkery_install_library(thunkery-big-integer${suffix} thunkery${suffix} "" -lgmp "")
  endif()
  install(FILES ${PROJECT_BINARY_DIR}/abi-${variant}.json DESTINATION ${CMAKE_INSTALL_LIBDIR}/thunkery)
endforeach()

install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE)
install(FILES verify/gdb/thunkery.py DESTINATION ${CMAKE_INSTALL_DATADIR}/thunkery)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

install(EXPORT thunkery NAMESPACE thunkery:: FILE thunkery-targets.cmake DESTINATION ${config_folder})
write_basic_package_version_file(thunkery-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/thunkery-config.cmake ${PROJECT_BINARY_DIR}/thunkery-config-version.cmake
  DESTINATION ${config_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME libthunkery-dev)
set(CPACK_PACKAGE_CONTACT "The Thunkery developers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libabsl-dev, libgmp-dev, libmimalloc-dev")
if(THUNKERY_USES_LIBUNWIND)
  # LLVM's package also provides libunwind-dev, but with no version, so it cannot satisfy this.
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libunwind-dev (>= 1.1)")
endif()
include(CPack)
