# A project of its own, which uses the installed package.
cmake_minimum_required(VERSION 3.22)
project(halfpixel_examples LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(halfpixel 0.1 REQUIRED)
endif()

add_executable(resize_cpp resize.cc)
target_link_libraries(resize_cpp PRIVATE halfpixel::halfpixel)

add_executable(resize_c resize.c)
target_link_libraries(resize_c PRIVATE halfpixel::shared)

add_executable(gold_runner gold_runner.c)
target_link_libraries(gold_runner PRIVATE halfpixel::halfpixel)

add_executable(preprocess_c preprocess.c)
target_link_libraries(preprocess_c PRIVATE halfpixel::shared)
