# What the presets in CMakePresets.json use to build only the parts that a check needs.
set(HALFPIXEL_OMIT "" CACHE STRING "Parts and kernel targets to leave out, and `fuzz`")
set(HALFPIXEL_TEST_FILES "" CACHE STRING "A regular expression for the test files; all if empty")
set(HALFPIXEL_HOT_FLAGS "" CACHE STRING "Compiler options for the kernels, plans and reference")
set(HALFPIXEL_SANITIZERS "" CACHE STRING "What Clang's -fsanitize is given")
option(HALFPIXEL_LIBFUZZER "Build the fuzzers with Clang's libFuzzer" OFF)
mark_as_advanced(HALFPIXEL_OMIT HALFPIXEL_TEST_FILES HALFPIXEL_HOT_FLAGS HALFPIXEL_SANITIZERS
  HALFPIXEL_LIBFUZZER)

if(HALFPIXEL_SANITIZERS)
  add_compile_options(-fsanitize=${HALFPIXEL_SANITIZERS} -fno-sanitize-recover=all
    -gline-tables-only)
  add_link_options(-fsanitize=${HALFPIXEL_SANITIZERS})
  add_compile_definitions(HALFPIXEL_SANITIZED _GLIBCXX_ASSERTIONS)
endif()

if(HALFPIXEL_LIBFUZZER)
  # Tracing comparisons finds magic numbers. There are none here, and it slows every loop.
  add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,stack-depth
    -fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/tests/fuzz/unguided.txt)
endif()

# Tests spend their time in these. Elsewhere, optimising takes longer than it saves.
function(halfpixel_optimise_hot_code)
  foreach(name plans kernels_SCALAR kernels_AVX2 kernels_AVX3 kernels_AVX3_DL
      kernels_NEON test_support)
    if(TARGET halfpixel_${name})
      target_compile_options(halfpixel_${name} PRIVATE ${HALFPIXEL_HOT_FLAGS})
    endif()
  endforeach()
endfunction()
cmake_language(DEFER CALL halfpixel_optimise_hot_code)

function(halfpixel_keep_wanted_tests variable)
  set(wanted)
  foreach(file ${${variable}})
    file(STRINGS ${file} needs_rapidcheck REGEX "#include <rapidcheck")
    if(file MATCHES "${HALFPIXEL_TEST_FILES}" AND (rapidcheck_FOUND OR NOT needs_rapidcheck))
      list(APPEND wanted ${file})
    endif()
  endforeach()
  set(${variable} ${wanted} PARENT_SCOPE)
endfunction()
