# What `cmake --install` and CPack give.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lanes)
install(TARGETS lanes analyze)
install(TARGETS lanes_api EXPORT lanes INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/lanes/lanes.h include/lanes/error.h include/lanes/model.h include/lanes/tile.h
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/lanes)
install(EXPORT lanes NAMESPACE lanes:: FILE lanesConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(lanesConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/lanesConfigVersion.cmake DESTINATION ${package_folder})

# Relative to the file itself, because the prefix may be chosen at install time.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(CONFIGURE OUTPUT lanes.pc CONTENT [[
Name: lanes
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Cflags: -I${pcfiledir}/@to_headers@
Libs: -L${pcfiledir}/.. -llanes
]] @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lanes.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(DIRECTORY man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY input jobs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/lanes USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md CITATION.cff LICENSE TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The LANES developers" CACHE STRING "The package's maintainer")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Free energies, entropies and mutual information of the Ising, Potts and phi^4 models.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
if(MPI_C_LIBRARIES MATCHES mpich)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS mpich)
else()
  set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot")

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME lanes-${PROJECT_VERSION})
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_IGNORE_FILES "/[.]git(/|$)" "^${PROJECT_SOURCE_DIR}/(build[^/]*|runs|_CPack_Packages)/"
    "/lanes[-_][^/]*[.](out|deb|tar[.]gz)$")
# A source archive names its commit; see Version.cmake.
file(CONFIGURE OUTPUT StampArchive.cmake CONTENT [[
if(CPACK_INSTALLED_DIRECTORIES)
  file(COPY "@PROJECT_BINARY_DIR@/COMMIT" DESTINATION "${CMAKE_CURRENT_BINARY_DIR}")
endif()
]] @ONLY)
set(CPACK_INSTALL_SCRIPTS ${PROJECT_BINARY_DIR}/StampArchive.cmake)
include(CPack)
