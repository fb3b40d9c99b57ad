# One object library for each layer; a layer uses only those listed before it.
function(halfpixel_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/cpu/kernels/[^/]*$")
  add_library(halfpixel_${name} OBJECT ${sources})
  target_link_libraries(halfpixel_${name} PRIVATE halfpixel_internal)
  target_sources(halfpixel PRIVATE $<TARGET_OBJECTS:halfpixel_${name}>)
endfunction()

add_library(halfpixel STATIC)
add_library(halfpixel::halfpixel ALIAS halfpixel)
target_include_directories(halfpixel PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(halfpixel PUBLIC cxx_std_20)
target_link_libraries(halfpixel PUBLIC Threads::Threads)

foreach(layer core reference geometry cpu cuda conventions diagnose api cases audit)
  if(NOT layer IN_LIST HALFPIXEL_OMIT)
    halfpixel_layer(${layer})
  endif()
endforeach()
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
file(GLOB kernel_sources CONFIGURE_DEPENDS cpu/kernels/*.cc)
foreach(target ${kernel_targets})
  add_library(halfpixel_kernels_${target} OBJECT ${kernel_sources})
  target_link_libraries(halfpixel_kernels_${target} PRIVATE halfpixel_internal halfpixel_highway)
  target_compile_definitions(halfpixel_kernels_${target} PRIVATE
    HWY_COMPILE_ONLY_STATIC HWY_BASELINE_TARGETS=HWY_${target} HWY_WANT_AVX3_DL
    HWY_DISABLE_PCLMUL_AES HALFPIXEL_KERNELS=on_${target})
  target_sources(halfpixel PRIVATE $<TARGET_OBJECTS:halfpixel_kernels_${target}>)
  set_property(SOURCE cpu/targets.cc APPEND PROPERTY COMPILE_DEFINITIONS HALFPIXEL_HAS_${target})
endforeach()
# Every AArch64 CPU has NEON. Highway would switch on AES too, which some lack, and GCC would then
# refuse to inline a vector's constructor into std::array's. Highway 1.0.3 heeds the second name.
if(NEON IN_LIST kernel_targets)
  target_compile_definitions(halfpixel_kernels_NEON PRIVATE
    HWY_DISABLE_ATTR TOOLCHAIN_MISS_SYS_AUXV_H)
endif()
