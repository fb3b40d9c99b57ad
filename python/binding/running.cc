#include "running.h"

#include <algorithm>
#include <chrono>
#include <limits>
#include <new>
#include <string>
#include <thread>

#include "halfpixel/error.h"

namespace halfpixel::binding {

Execution to_execution(const Argument& threads) {
  if (threads.absent()) return {};
  const std::int64_t count = to_integer(threads);
  if (count < 0) {
    threads.fail("is " + std::to_string(count) + ", but must be positive, or None for the default");
  }
  return {.threads =
              static_cast<int>(std::min<std::int64_t>(count, std::numeric_limits<int>::max()))};
}

void take_gil_back(PyThreadState* state) {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    // At exit, Python ends a daemon thread here by unwinding it. That would release the callers'
    // objects without the GIL, so the thread sleeps until the process ends.
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

Workspace::Workspace(std::size_t bytes) {
  constexpr std::size_t kLargestKept = std::size_t{64} << 20;
  struct Kept {
    Buffer buffer;
    std::size_t bytes = 0;
  };
  thread_local Kept kept;

  if (bytes > kLargestKept) {
    own_ = Buffer(new std::byte[bytes]);
    span_ = {own_.get(), bytes};
    return;
  }
  if (bytes > kept.bytes) kept = {Buffer(new std::byte[bytes]), bytes};
  span_ = {kept.buffer.get(), bytes};
}

void set_python_error(const std::exception& error) {
  PyObject* type = PyExc_RuntimeError;
  if (dynamic_cast<const TypeError*>(&error) != nullptr) {
    type = PyExc_TypeError;
  } else if (dynamic_cast<const Error*>(&error) != nullptr) {
    type = PyExc_ValueError;
  } else if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    type = PyExc_MemoryError;
  }
  PyErr_Format(type, "%s", error.what());  // Unlike PyErr_SetString, it survives bad UTF-8.
}

}  // namespace halfpixel::binding
