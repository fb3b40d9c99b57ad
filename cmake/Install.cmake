# The shared library, and the installed package: headers, both libraries, and the files that CMake
# and pkg-config look for.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The static library's own objects, so nothing is compiled twice.
get_target_property(objects halfpixel SOURCES)
get_target_property(libraries halfpixel LINK_LIBRARIES)
list(FILTER libraries EXCLUDE REGEX "^::@")  # CMake's marks of the folder that named them.
add_library(halfpixel_shared SHARED ${objects})
add_library(halfpixel::shared ALIAS halfpixel_shared)
target_include_directories(halfpixel_shared INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(halfpixel_shared INTERFACE cxx_std_20)
target_link_libraries(halfpixel_shared PRIVATE ${libraries})
# The soname is the C interface's. C++ structs may change between minor releases, so those symbols
# carry a version of their own, and the loader refuses a program that was built for another.
set_target_properties(halfpixel_shared PROPERTIES
  OUTPUT_NAME halfpixel EXPORT_NAME shared LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION 0)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(exports ${PROJECT_BINARY_DIR}/exports.map)
  configure_file(cmake/exports.map.in ${exports} @ONLY)
  # nodelete: the pool's threads live as long as the process, so dlclose must leave their code.
  target_link_options(halfpixel_shared PRIVATE
    LINKER:--version-script=${exports} LINKER:--gc-sections LINKER:-z,nodelete)
  set_target_properties(halfpixel_shared PROPERTIES LINK_DEPENDS ${exports})
endif()

# A C compiler does not bring the C++ runtime when it links.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
foreach(library ${cxx_runtime})
  target_link_libraries(halfpixel INTERFACE $<$<LINK_LANGUAGE:C>:${library}>)
endforeach()

if(NOT HALFPIXEL_INSTALL)
  set_target_properties(halfpixel_shared PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/halfpixel)
install(TARGETS halfpixel halfpixel_shared EXPORT halfpixel-targets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/halfpixel TYPE INCLUDE)
install(FILES LICENSE THIRD_PARTY_NOTICES TYPE DOC)
install(EXPORT halfpixel-targets NAMESPACE halfpixel:: DESTINATION ${package_dir})
# A program that builds against one release builds against every later one.
write_basic_package_version_file(halfpixel-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/halfpixel-config.cmake ${PROJECT_BINARY_DIR}/halfpixel-config-version.cmake
  DESTINATION ${package_dir})

# Relative to the file itself, so that the installed tree can move.
file(RELATIVE_PATH include_from_pc
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(private_libraries ${libraries} ${cxx_runtime})
list(TRANSFORM private_libraries REPLACE "^Threads::Threads$" -pthread)
list(TRANSFORM private_libraries PREPEND -l REGEX "^[^-/]")
list(JOIN private_libraries " " private_libraries)
configure_file(cmake/halfpixel.pc.in halfpixel.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/halfpixel.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
