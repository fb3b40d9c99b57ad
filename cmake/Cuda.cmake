# The GPU's side of src/cuda. Its plans are plain C++, so every build has them; without this, they
# say that the build has no CUDA.
option(HALFPIXEL_CUDA "Build the CUDA kernels, which have not yet run on a GPU" OFF)
if(NOT HALFPIXEL_CUDA)
  return()
endif()

include(CheckLanguage)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # Machine code for Ampere and Ada, and PTX that the driver compiles for any later GPU.
  set(CMAKE_CUDA_ARCHITECTURES 80 CACHE STRING "The GPUs to compile for")
endif()
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  unset(CMAKE_CUDA_COMPILER CACHE)
  message(FATAL_ERROR "HALFPIXEL_CUDA needs nvcc, from CUDA 12.5 or later. Put it on PATH, or name "
    "it in CUDACXX.")
endif()
enable_language(CUDA)
find_package(CUDAToolkit 12.5 REQUIRED)
if(CMAKE_VERSION VERSION_LESS 3.25.2)  # It does not know nvcc's flag for C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()

file(GLOB nvcc_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/cuda/nvcc/*.cu)
add_library(halfpixel_nvcc OBJECT ${nvcc_sources})
target_include_directories(halfpixel_nvcc PRIVATE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
# clang-tidy cannot read nvcc's commands; it sees the kernels in their emulation.
set_target_properties(halfpixel_nvcc PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
# The error bounds count each rounding, and take IEEE 754's division and subnormals. ptxas warns of
# a stack that it cannot size, which could overflow.
target_compile_options(halfpixel_nvcc PRIVATE
  --expt-relaxed-constexpr --fmad=false --ftz=false --prec-div=true
  -Xcompiler=-Wall,-Wextra,-fvisibility=hidden
  $<$<BOOL:${HALFPIXEL_WERROR}>:--Werror=all-warnings>)

set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/cuda/device_list.cc TARGET_DIRECTORY halfpixel_cuda
  APPEND PROPERTY COMPILE_DEFINITIONS HALFPIXEL_CUDA)
target_sources(halfpixel PRIVATE $<TARGET_OBJECTS:halfpixel_nvcc>)
# The static runtime looks for the driver at its first call, so a program starts without one.
get_target_property(cuda_runtime CUDA::cudart_static IMPORTED_LOCATION)
target_link_libraries(halfpixel PRIVATE ${cuda_runtime} ${CMAKE_DL_LIBS} rt)
set_target_properties(halfpixel PROPERTIES LINKER_LANGUAGE CXX)
