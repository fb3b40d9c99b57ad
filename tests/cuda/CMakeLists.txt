# The kernels on the host. The extension of a build with tests gets them too, for its own tests.
add_library(halfpixel_cuda_emulator STATIC emulator.cc emulated_kernels.cc)
target_include_directories(halfpixel_cuda_emulator INTERFACE ..)
target_link_libraries(halfpixel_cuda_emulator PRIVATE halfpixel halfpixel_internal)
if(TARGET _native)
  target_link_libraries(_native PRIVATE halfpixel_cuda_emulator)
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/python/binding/cuda_hooks.cc TARGET_DIRECTORY _native
    APPEND PROPERTY COMPILE_DEFINITIONS HALFPIXEL_CUDA_EMULATOR)
endif()

file(GLOB cuda_test_sources CONFIGURE_DEPENDS *_test.cc)
add_executable(halfpixel_cuda_tests device_runs.cc ${cuda_test_sources})
target_link_libraries(halfpixel_cuda_tests PRIVATE halfpixel_cuda_emulator halfpixel_test_main)
set_source_files_properties(emulator.cc emulated_kernels.cc device_runs.cc ${cuda_test_sources}
  PROPERTIES COMPILE_OPTIONS -O1)
if(HALFPIXEL_CUDA)
  set_property(SOURCE device_runs.cc ${cuda_test_sources}
    PROPERTY COMPILE_DEFINITIONS HALFPIXEL_CUDA)
  target_include_directories(halfpixel_cuda_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()

gtest_discover_tests(halfpixel_cuda_tests
  DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
