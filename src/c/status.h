// Turns exceptions into the C interface's statuses and messages.
#pragma once

#include "core/float_environment.h"
#include "halfpixel/c_api.h"

namespace halfpixel::c {

// Call it in a catch block. It allocates nothing.
halfpixel_status record_current_exception(const char* function) noexcept;

template <class Body>
halfpixel_status guarded(const char* function, const Body& body) noexcept {
  try {
    const DefaultFloatEnvironment environment;
    body();
    return HALFPIXEL_OK;
  } catch (...) {
    return record_current_exception(function);
  }
}

}  // namespace halfpixel::c
