# The plugin gets ONNX Runtime's functions from its host, so it needs the headers alone.
set(fetched_headers ${PROJECT_BINARY_DIR}/onnxruntime-headers)
if(NOT ONNXRUNTIME_INCLUDE_DIR AND HALFPIXEL_PYTHON AND NOT EXISTS ${fetched_headers})
  execute_process(TIMEOUT 600 COMMAND
    ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tools/onnxruntime_headers.py ${fetched_headers})
endif()
find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_ep_c_api.h HINTS ${fetched_headers}
  PATH_SUFFIXES onnxruntime onnxruntime/core/session)
if(NOT EXISTS "${ONNXRUNTIME_INCLUDE_DIR}/onnxruntime_ep_c_api.h")
  string(CONCAT advice "onnxruntime_ep_c_api.h was not found. Set ONNXRUNTIME_INCLUDE_DIR to the "
    "folder that holds the headers of ONNX Runtime 1.24 or later (see docs/onnxruntime.md)")
  if(HALFPIXEL_ONNXRUNTIME STREQUAL "AUTO")
    message(WARNING "Building without the ONNX Runtime plugin: ${advice}.")
    return()
  endif()
  message(FATAL_ERROR "${advice}, or set HALFPIXEL_ONNXRUNTIME=OFF.")
endif()

file(GLOB plugin_sources CONFIGURE_DEPENDS *.cc)
add_library(halfpixel_onnxruntime MODULE ${plugin_sources})
target_include_directories(halfpixel_onnxruntime SYSTEM PRIVATE ${ONNXRUNTIME_INCLUDE_DIR})
target_compile_definitions(halfpixel_onnxruntime PRIVATE ORT_API_MANUAL_INIT)
target_link_libraries(halfpixel_onnxruntime PRIVATE halfpixel halfpixel_warnings)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(halfpixel_onnxruntime PRIVATE
    LINKER:--version-script=${exports} LINKER:--no-undefined)
  set_target_properties(halfpixel_onnxruntime PROPERTIES LINK_DEPENDS ${exports})
endif()

install(TARGETS halfpixel_onnxruntime LIBRARY DESTINATION halfpixel COMPONENT python)
if(TARGET _native)
  # They are installed together, so whatever builds the extension must build this too.
  add_dependencies(_native halfpixel_onnxruntime)
endif()
