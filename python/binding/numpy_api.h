// nanobind and NumPy's C API. Only module.cc defines NumPy's table of functions.
#pragma once

#include <nanobind/nanobind.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL halfpixel_numpy_api
#ifndef HALFPIXEL_DEFINE_NUMPY_API
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

namespace halfpixel::binding {

namespace nb = nanobind;

// Takes a new reference from a C API call, or throws the error that the call set.
inline nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

inline PyArrayObject* as_array(nb::handle array) {
  return reinterpret_cast<PyArrayObject*>(array.ptr());
}

inline PyArray_Descr* as_descr(nb::handle dtype) {
  return reinterpret_cast<PyArray_Descr*>(dtype.ptr());
}

inline nb::handle dtype_of(nb::handle array) {
  return reinterpret_cast<PyObject*>(PyArray_DESCR(as_array(array)));
}

}  // namespace halfpixel::binding
