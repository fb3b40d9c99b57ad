#include "c/status.h"

#include <array>
#include <cstdio>
#include <exception>
#include <new>

#include "c/arguments.h"
#include "halfpixel/error.h"
#include "halfpixel/execution.h"

namespace halfpixel::c {
namespace {

// Of a fixed size, so that a lack of memory can be reported too.
thread_local std::array<char, 1024> last_error{};

halfpixel_status record(halfpixel_status status, const char* function, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s%s%s", function, *function ? ": " : "",
                message);
  return status;
}

}  // namespace

halfpixel_status record_current_exception(const char* function) noexcept {
  try {
    throw;
  } catch (const ArgumentError& error) {
    return record(HALFPIXEL_INVALID_ARGUMENT, function, error.what());
  } catch (const TypeError& error) {
    return record(HALFPIXEL_INVALID_TYPE, "", error.what());  // It names its operator.
  } catch (const Error& error) {
    return record(HALFPIXEL_INVALID_ARGUMENT, "", error.what());
  } catch (const std::bad_alloc&) {
    return record(HALFPIXEL_OUT_OF_MEMORY, function, "out of memory");
  } catch (const std::exception& error) {
    return record(HALFPIXEL_INTERNAL_ERROR, function, error.what());
  } catch (...) {
    return record(HALFPIXEL_INTERNAL_ERROR, function, "an exception of an unknown type");
  }
}

}  // namespace halfpixel::c

const char* halfpixel_last_error() { return halfpixel::c::last_error.data(); }

const char* halfpixel_version() { return HALFPIXEL_VERSION; }

halfpixel_status halfpixel_set_max_bytes(int64_t bytes) {
  return halfpixel::c::guarded(__func__, [&] { halfpixel::set_max_bytes(bytes); });
}
