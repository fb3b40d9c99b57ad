add_library(halfpixel STATIC)
add_library(halfpixel::halfpixel ALIAS halfpixel)
target_include_directories(halfpixel PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(halfpixel PUBLIC cxx_std_20)
target_link_libraries(halfpixel PUBLIC Threads::Threads)

# An object library for each part, which takes the sources that no earlier part has. A check may
# leave one out, or optimise it alone. docs/architecture.md has the layers.
file(GLOB_RECURSE unassigned CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
list(FILTER unassigned EXCLUDE REGEX "^(cpu|operators/.*)/kernels/")
macro(halfpixel_part name pattern)
  set(sources ${unassigned})
  list(FILTER sources INCLUDE REGEX "${pattern}")
  list(FILTER unassigned EXCLUDE REGEX "${pattern}")
  if(NOT ${name} IN_LIST HALFPIXEL_OMIT)
    add_library(halfpixel_${name} OBJECT ${sources})
    target_link_libraries(halfpixel_${name} PRIVATE halfpixel_internal)
    target_sources(halfpixel PRIVATE $<TARGET_OBJECTS:halfpixel_${name}>)
  endif()
endmacro()

halfpixel_part(cuda "(^|/)cuda[/.]")
halfpixel_part(api "^c/|^api/execution|/c_api\\.cc$")
halfpixel_part(plans "^core/|(^|/)(cpu|geometry|reference)/|/(spec|output_map)\\.cc$")
# The typed calls need none of these.
halfpixel_part(cases "(^|/)(cases|audit)/|/(operators|list|schemas|node|c_node|fitting)\\.cc$")
halfpixel_part(rest ".")
target_compile_definitions(halfpixel_api PRIVATE HALFPIXEL_VERSION="${PROJECT_VERSION}")

# The kernels are compiled once for each instruction set. Highway switches that set on function by
# function, so no -m flag can leak its instructions into inline code that is shared at link time.
set(kernel_targets SCALAR)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND kernel_targets AVX2 AVX3 AVX3_DL)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(APPEND kernel_targets NEON)
endif()
list(REMOVE_ITEM kernel_targets ${HALFPIXEL_OMIT})
file(GLOB kernel_sources CONFIGURE_DEPENDS cpu/kernels/*.cc operators/*/kernels/*.cc)
foreach(target ${kernel_targets})
  add_library(halfpixel_kernels_${target} OBJECT ${kernel_sources})
  target_link_libraries(halfpixel_kernels_${target} PRIVATE halfpixel_internal halfpixel_highway)
  target_compile_definitions(halfpixel_kernels_${target} PRIVATE
    HWY_COMPILE_ONLY_STATIC HWY_BASELINE_TARGETS=HWY_${target} HWY_WANT_AVX3_DL
    HWY_DISABLE_PCLMUL_AES HALFPIXEL_KERNELS=on_${target})
  target_sources(halfpixel PRIVATE $<TARGET_OBJECTS:halfpixel_kernels_${target}>)
  set_property(SOURCE cpu/targets.cc operators/resize/conventions/kernel_choice.cc
    APPEND PROPERTY COMPILE_DEFINITIONS HALFPIXEL_HAS_${target})
endforeach()
# Every AArch64 CPU has NEON. Highway would switch on AES too, which some lack, and GCC would then
# refuse to inline a vector's constructor into std::array's. Highway 1.0.3 heeds the second name.
if(NEON IN_LIST kernel_targets)
  target_compile_definitions(halfpixel_kernels_NEON PRIVATE
    HWY_DISABLE_ATTR TOOLCHAIN_MISS_SYS_AUXV_H)
endif()

include(${PROJECT_SOURCE_DIR}/cmake/Precompiled.cmake)
