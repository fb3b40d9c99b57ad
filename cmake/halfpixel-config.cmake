# Gives halfpixel::halfpixel, which is static, and halfpixel::shared.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/halfpixel-targets.cmake)
