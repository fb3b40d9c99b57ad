if(CMAKE_CROSSCOMPILING)
  # Debian has GoogleTest as source too, but RapidCheck only as a library for the host.
  add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)
else()
  find_package(GTest CONFIG)
  find_package(rapidcheck CONFIG)
  if(NOT GTest_FOUND OR NOT rapidcheck_FOUND)
    message(FATAL_ERROR "The tests need GoogleTest and RapidCheck. Install them (on Debian or "
      "Ubuntu: apt-get install libgtest-dev librapidcheck-dev), or set HALFPIXEL_TESTS=OFF.")
  endif()
endif()
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(halfpixel_test_support STATIC ${support_sources})
target_include_directories(halfpixel_test_support PUBLIC .)
target_link_libraries(halfpixel_test_support PUBLIC halfpixel halfpixel_internal GTest::gtest)

# What a program of GoogleTest's links to. A fuzzer has another main, and other draws.
if(rapidcheck_FOUND)
  add_library(halfpixel_test_main OBJECT support/rapidcheck/draws.cc)
  target_link_libraries(halfpixel_test_main PUBLIC rapidcheck)
  target_link_libraries(halfpixel_test_main PRIVATE halfpixel_test_support)
else()
  add_library(halfpixel_test_main INTERFACE)
endif()
target_link_libraries(halfpixel_test_main INTERFACE halfpixel_test_support GTest::gtest_main)

file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cc)
list(FILTER test_sources EXCLUDE REGEX "^cuda/")
halfpixel_keep_wanted_tests(test_sources)
add_executable(halfpixel_tests ${test_sources})
target_link_libraries(halfpixel_tests PRIVATE halfpixel_test_main)
# The time goes in the library and the support code; optimising the tests only slows the build.
target_compile_options(halfpixel_tests PRIVATE $<$<CONFIG:Release>:-O1>)

gtest_discover_tests(halfpixel_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)

if(NOT fuzz IN_LIST HALFPIXEL_OMIT)
  add_subdirectory(fuzz)
endif()

# A build of some of the test files needs none of the programs below.
if(HALFPIXEL_TEST_FILES)
  return()
endif()

add_subdirectory(cuda)
if(TARGET _native)
  add_subdirectory(toy)
endif()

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

# For `make refit`.
add_executable(halfpixel_time_methods ${PROJECT_SOURCE_DIR}/bench/time_methods.cc)
target_link_libraries(halfpixel_time_methods PRIVATE halfpixel halfpixel_internal)

# test_installed.py runs the examples against the installed package. Here they are compiled for
# their warnings, and so that clang-tidy sees them.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples examples)
add_library(verilator_example OBJECT ${PROJECT_SOURCE_DIR}/examples/verilator/expected_level.cc)
foreach(example resize_cpp resize_c gold_runner verilator_example)
  target_link_libraries(${example} PRIVATE halfpixel_warnings)
endforeach()
target_link_libraries(verilator_example PRIVATE halfpixel::shared)
