cmake_minimum_required(VERSION 3.22)
project(halfpixel VERSION 0.1.0 LANGUAGES CXX)

option(HALFPIXEL_TESTS "Build the C++ tests" OFF)
option(HALFPIXEL_PYTHON "Build the Python extension" OFF)
set(HALFPIXEL_ONNXRUNTIME OFF CACHE STRING
  "Build the ONNX Runtime plugin: ON, OFF, or AUTO for if its headers can be had")
option(HALFPIXEL_INSTALL "Install the libraries and their headers" ${PROJECT_IS_TOP_LEVEL})
option(HALFPIXEL_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Checks.cmake)
include(cmake/Dependencies.cmake)

add_library(halfpixel_warnings INTERFACE)
target_compile_options(halfpixel_warnings INTERFACE
  -Wall -Wextra -Wshadow $<$<BOOL:${HALFPIXEL_WERROR}>:-Werror>)
# libstdc++ 12's own stable_sort trips this under Clang.
target_compile_options(halfpixel_warnings INTERFACE
  $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

# What the project's own code is built with. The error bounds count each rounding, so the compiler
# may neither fuse nor reorder floating-point operations.
add_library(halfpixel_internal INTERFACE)
target_include_directories(halfpixel_internal INTERFACE include src)
target_link_libraries(halfpixel_internal INTERFACE
  halfpixel_boost halfpixel_warnings Threads::Threads)
target_compile_options(halfpixel_internal INTERFACE -ffp-contract=off -fno-fast-math)

add_subdirectory(src)
include(cmake/Cuda.cmake)
include(cmake/Install.cmake)

if(HALFPIXEL_PYTHON)
  add_subdirectory(python)
endif()
if(HALFPIXEL_ONNXRUNTIME)
  add_subdirectory(plugins/onnxruntime)
endif()
if(HALFPIXEL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
