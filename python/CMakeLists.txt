find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB binding_sources CONFIGURE_DEPENDS binding/*.cc)
nanobind_add_module(_native NB_STATIC NOMINSIZE NB_SUPPRESS_WARNINGS ${binding_sources})
target_link_libraries(_native PRIVATE halfpixel halfpixel_internal Python::NumPy)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # The library's symbols stay private: calls go direct, and another copy of it cannot interpose.
  target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
endif()

install(TARGETS _native LIBRARY DESTINATION halfpixel COMPONENT python)
