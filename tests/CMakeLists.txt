find_package(GTest CONFIG)
find_package(rapidcheck CONFIG)
if(NOT GTest_FOUND OR NOT rapidcheck_FOUND)
  message(FATAL_ERROR "The tests need GoogleTest and RapidCheck. Install them (on Debian or Ubuntu: "
    "apt-get install libgtest-dev librapidcheck-dev), or set HALFPIXEL_TESTS=OFF.")
endif()
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(halfpixel_test_support OBJECT ${support_sources})
target_include_directories(halfpixel_test_support PUBLIC .)
target_link_libraries(halfpixel_test_support PUBLIC
  halfpixel halfpixel_internal GTest::gtest_main rapidcheck)

file(GLOB test_sources CONFIGURE_DEPENDS */*_test.cc)
list(FILTER test_sources EXCLUDE REGEX "/cuda/[^/]*$")
add_executable(halfpixel_tests ${test_sources})
target_link_libraries(halfpixel_tests PRIVATE halfpixel_test_support)
# The time goes in the library and the support code; optimising the tests only slows the build.
set_source_files_properties(${test_sources} PROPERTIES COMPILE_OPTIONS -O1)

gtest_discover_tests(halfpixel_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)

add_subdirectory(cuda)

# It has an operator new of its own.
add_executable(halfpixel_allocation_tests stress/at_each_allocation.cc)
# It takes gigabytes, so `make test-huge` runs it, not ctest.
add_executable(halfpixel_huge_tests stress/huge_tensors.cc)
foreach(program halfpixel_allocation_tests halfpixel_huge_tests)
  target_include_directories(${program} PRIVATE .)
  target_link_libraries(${program} PRIVATE halfpixel halfpixel_internal GTest::gtest_main)
endforeach()
gtest_discover_tests(halfpixel_allocation_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
  PROPERTIES TIMEOUT 600)

# It takes minutes, so `make sweep` runs it, not ctest.
add_executable(halfpixel_sweep sweep/main.cc)
target_link_libraries(halfpixel_sweep PRIVATE halfpixel halfpixel_internal)

# test_installed.py runs the examples against the installed package. Here they are compiled for
# their warnings, and so that clang-tidy sees them.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples examples)
add_library(verilator_example OBJECT ${PROJECT_SOURCE_DIR}/examples/verilator/expected_level.cc)
foreach(example resize_cpp resize_c gold_runner verilator_example)
  target_link_libraries(${example} PRIVATE halfpixel_warnings)
endforeach()
target_link_libraries(verilator_example PRIVATE halfpixel::shared)
