# Three components: `library` and `programs` for cmake --install, and `runtime` for the archive,
# which adds all that the programs need from the environment.

include(CMakePackageConfigHelpers)

install(TARGETS fixpoint_core EXPORT FixpointTargets COMPONENT library ARCHIVE DESTINATION lib
        INCLUDES DESTINATION include)
install(DIRECTORY core/include/ DESTINATION include COMPONENT library)
install(EXPORT FixpointTargets NAMESPACE Fixpoint:: DESTINATION lib/cmake/Fixpoint COMPONENT library)
write_basic_package_version_file(FixpointConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES packaging/cmake/FixpointConfig.cmake ${PROJECT_BINARY_DIR}/FixpointConfigVersion.cmake
        DESTINATION lib/cmake/Fixpoint COMPONENT library)

if(NOT FIXPOINT_BUILD_PROGRAMS)
  return()
endif()
install(TARGETS fixpoint-cli fixpoint-runner COMPONENT programs DESTINATION bin)
if(NOT FIXPOINT_BUILD_WINDOW)
  return()
endif()
install(TARGETS fixpoint COMPONENT programs DESTINATION bin)
install(FILES packaging/fixpoint.desktop DESTINATION share/applications COMPONENT programs)
install(FILES packaging/fixpoint-mime.xml DESTINATION share/mime/packages COMPONENT programs)
install(FILES resources/icons/fixpoint.svg DESTINATION share/icons/hicolor/scalable/apps
        COMPONENT programs)
install(DIRECTORY docs DESTINATION share/doc/fixpoint COMPONENT programs)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/fixpoint COMPONENT programs)

configure_file(packaging/cmake/Bundle.cmake.in Bundle.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/Bundle.cmake COMPONENT runtime EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME fixpoint-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};Fixpoint;programs;/"
                                 "${PROJECT_BINARY_DIR};Fixpoint;runtime;/")
set(CPACK_STRIP_FILES ON)
if(PROJECT_IS_TOP_LEVEL)
  include(CPack)
endif()
