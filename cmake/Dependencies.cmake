# Highway and Boost are used as headers only, so nothing links to them.
find_package(Threads REQUIRED)

function(halfpixel_header_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "VARIABLE;HEADER;PACKAGE" "")
  find_path(${arg_VARIABLE} ${arg_HEADER})
  if(NOT ${arg_VARIABLE})
    message(FATAL_ERROR "${arg_HEADER} was not found. Install it (on Debian or Ubuntu: "
      "apt-get install ${arg_PACKAGE}), or set ${arg_VARIABLE} to the folder that holds it.")
  endif()
  add_library(${target} INTERFACE)
  target_include_directories(${target} SYSTEM INTERFACE ${${arg_VARIABLE}})
endfunction()

halfpixel_header_library(halfpixel_highway
  VARIABLE HIGHWAY_INCLUDE_DIR HEADER hwy/highway.h PACKAGE libhwy-dev)
halfpixel_header_library(halfpixel_boost
  VARIABLE BOOST_INCLUDE_DIR HEADER boost/multiprecision/cpp_int.hpp PACKAGE libboost-dev)
