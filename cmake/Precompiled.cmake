# Reading Boost's big numbers, Highway and the standard library again for each file would be over a
# quarter of the build. clang-tidy goes without, so a file that forgets an include still fails there.
set(standard <algorithm> <array> <cmath> <functional> <map> <memory> <optional> <span> <string>
  <variant> <vector>)

# The parts of a sanitizer's build have different options, so they cannot share one.
if(HALFPIXEL_SANITIZERS)
  foreach(part plans cases rest)
    if(TARGET halfpixel_${part})
      target_precompile_headers(halfpixel_${part} PRIVATE ${standard}
        <boost/multiprecision/cpp_int.hpp>)
    endif()
  endforeach()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR HALFPIXEL_HOT_FLAGS OR HALFPIXEL_OMIT OR
    HALFPIXEL_SANITIZERS)
  return()
endif()

target_precompile_headers(halfpixel_plans PRIVATE ${standard} <boost/multiprecision/cpp_int.hpp>)
foreach(part cuda cases rest)
  target_precompile_headers(halfpixel_${part} REUSE_FROM halfpixel_plans)
endforeach()
foreach(target ${kernel_targets})
  target_precompile_headers(halfpixel_kernels_${target} PRIVATE ${standard} cpu/kernels/simd.h)
  # A precompiled header loses the pragmas by which Highway quiets GCC's own AVX-512 intrinsics.
  if(target MATCHES "AVX3")
    target_compile_options(halfpixel_kernels_${target} PRIVATE
      -Wno-uninitialized -Wno-maybe-uninitialized)
  endif()
endforeach()
