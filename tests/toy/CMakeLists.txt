# The extension again, from the same objects, with one more folder and one more line in the list of
# operators. The linker then has no use for the library's own list.
set(list_file ${PROJECT_SOURCE_DIR}/src/operators/list.cc)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list_file})
file(READ ${list_file} text)
string(REPLACE "  return all;" "  HALFPIXEL_FOLDER(mean);\n  return all;" text "${text}")
file(CONFIGURE OUTPUT list.cc CONTENT "${text}" @ONLY)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module NumPy)
add_library(toy_native MODULE
  $<TARGET_OBJECTS:_native> ${CMAKE_CURRENT_BINARY_DIR}/list.cc mean/operators.cc)
target_link_libraries(toy_native PRIVATE $<TARGET_PROPERTY:_native,LINK_LIBRARIES>)
add_dependencies(toy_native _native)
