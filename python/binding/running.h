// What every operator needs around its run: threads, the GIL, a workspace and errors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <span>

#include "arguments.h"
#include "core/float_environment.h"
#include "halfpixel/execution.h"
#include "halfpixel/explain.h"

namespace halfpixel::binding {

Execution to_execution(const Argument& threads);

// Never returns to a daemon thread once Python is exiting.
void take_gil_back(PyThreadState* state);

// Calls `job` with the GIL released.
template <class Job>
void without_gil(const Job& job) {
  std::exception_ptr failure;
  PyThreadState* state = PyEval_SaveThread();
  try {
    job();
  } catch (...) {
    failure = std::current_exception();
  }
  take_gil_back(state);
  if (failure) std::rethrow_exception(failure);
}

// The same, unless the job reads and writes so few elements that it would end before another
// thread could wake.
template <class Job>
void run_job(std::int64_t elements, const Job& job) {
  constexpr std::int64_t kLargestWithGil = 4096;
  if (elements > kLargestWithGil) {
    without_gil(job);
  } else {
    job();
  }
}

// What `explain` gives, with the GIL released, as Python's Diagnosis.
template <class Explain>
nb::object explained(const Explain& explain) {
  Explanation explanation;
  without_gil([&] { explanation = explain(); });
  return nb::cast(std::move(explanation));
}

// Scratch memory, not cleared. A thread keeps its buffer from call to call, unless it is huge.
class Workspace {
 public:
  explicit Workspace(std::size_t bytes);

  [[nodiscard]] std::span<std::byte> span() const { return span_; }

 private:
  using Buffer = std::unique_ptr<std::byte[]>;

  Buffer own_;
  std::span<std::byte> span_;
};

// Makes a C++ exception Python's pending error.
void set_python_error(const std::exception& error);

// An operator as a METH_FASTCALL function. nanobind's dispatcher, with this many keywords, would
// cost as much as a small job does.
template <nb::object (*kFunction)(const RawCall&)>
PyObject* fastcall(PyObject* /*module*/, PyObject* const* values, Py_ssize_t count,
                   PyObject* keywords) {
  const DefaultFloatEnvironment environment;  // Arguments are rounded and widened on their way in.
  try {
    return kFunction({values, static_cast<std::size_t>(count), keywords}).release().ptr();
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const std::exception& error) {
    set_python_error(error);
  }
  return nullptr;
}

template <nb::object (*kFunction)(const RawCall&)>
void define_operator(const nb::module_& module, const char* name, const char* documentation) {
  static PyMethodDef definition{
      name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(fastcall<kFunction>)),
      METH_FASTCALL | METH_KEYWORDS, documentation};
  const nb::object module_name = module.attr("__name__");
  module.attr(name) = checked(PyCFunction_NewEx(&definition, module.ptr(), module_name.ptr()));
}

}  // namespace halfpixel::binding
