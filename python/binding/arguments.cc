#include "arguments.h"

#include <algorithm>
#include <utility>

#include "arrays.h"
#include "halfpixel/error.h"

namespace halfpixel::binding {
namespace {

bool is_bool(PyObject* value) { return PyBool_Check(value) || PyArray_IsScalar(value, Bool); }

// Clears the pending error if it is of this type, and throws any other.
void expect_error(PyObject* type) {
  if (PyErr_ExceptionMatches(type) == 0) throw nb::python_error();
  PyErr_Clear();
}

// Keywords in source code are interned; those from a dictionary may not be.
std::size_t index_by_text(const Parameters& parameters, PyObject* keyword) {
  for (std::size_t index = 0; index < parameters.names.size(); ++index) {
    if (PyUnicode_CompareWithASCIIString(keyword, parameters.names[index]) == 0) return index;
  }
  throw TypeError(std::string(parameters.function) + ": got an unexpected keyword argument " +
                  describe(keyword));
}

// Callers mostly keep to the signature's order, so the search starts at the last match.
std::size_t index_of_keyword(const Parameters& parameters, PyObject* keyword, std::size_t start) {
  const auto names = parameters.interned_names;
  for (std::size_t index = start; index < names.size(); ++index) {
    if (names[index] == keyword) return index;
  }
  for (std::size_t index = start; index > 0; --index) {
    if (names[index - 1] == keyword) return index - 1;
  }
  return index_by_text(parameters, keyword);
}

[[noreturn]] void refuse_count(const Argument& argument, std::size_t count) {
  argument.fail("has " + std::to_string(count) + " values, but a tensor has at most " +
                std::to_string(kMaxRank) + " axes");
}

void check_count(const Argument& argument, std::size_t count) {
  if (count > FixedList<double>::capacity()) refuse_count(argument, count);
}

// A tuple, since converting an item may run code that changes a list.
nb::object to_tuple(const Argument& argument) {
  PyObject* value = argument.value.ptr();
  if (!PyList_Check(value) && is_array(value)) {
    const nb::object array = to_ndarray(argument, Access::read);
    const auto count = static_cast<std::size_t>(PyArray_SIZE(as_array(array)));
    if (count == 0) return nb::tuple();
    if (PyArray_NDIM(as_array(array)) != 1) {
      argument.fail("has shape " + describe(array.attr("shape")) + ", but must be one-dimensional");
    }
    check_count(argument, count);
    return checked(PyList_AsTuple(checked(PyArray_ToList(as_array(array))).ptr()));
  }
  if (is_text(value) || PySequence_Check(value) == 0) {
    argument.fail_type("must be a list of numbers, one per axis, not " + describe(value));
  }
  check_count(argument, nb::len(value));
  return checked(PySequence_Tuple(value));
}

bool is_plain_number(PyObject* value) {
  return PyLong_CheckExact(value) || PyFloat_CheckExact(value);
}

std::span<PyObject* const> items_of(PyObject* list_or_tuple) {
  return {PySequence_Fast_ITEMS(list_or_tuple),
          static_cast<std::size_t>(PySequence_Fast_GET_SIZE(list_or_tuple))};
}

template <class T>
void convert_each(const Argument& argument, FixedList<T>& list, T (*convert)(const Argument&)) {
  PyObject* items = argument.value.ptr();
  nb::object copy;
  if (!PyTuple_Check(items) &&
      !(PyList_Check(items) && std::ranges::all_of(items_of(items), is_plain_number))) {
    copy = to_tuple(argument);
    items = copy.ptr();
  }
  check_count(argument, items_of(items).size());
  std::ranges::transform(items_of(items), list.resize(items_of(items).size()), [&](PyObject* item) {
    return convert({argument.function, argument.name, item});
  });
}

}  // namespace

void Argument::fail(const std::string& complaint) const {
  throw Error(std::string(function) + ": " + name + " " + complaint);
}

void Argument::fail_type(const std::string& complaint) const {
  throw TypeError(std::string(function) + ": " + name + " " + complaint);
}

std::string describe(nb::handle value) {
  constexpr Py_ssize_t kLongest = 60;
  const nb::object text = nb::steal(PyObject_Repr(value.ptr()));
  if (!text.is_valid()) {  // Python refuses to print an int of thousands of digits.
    expect_error(PyExc_Exception);
    return std::string("an unprintable ") + Py_TYPE(value.ptr())->tp_name;
  }
  const nb::str start(checked(PyUnicode_Substring(text.ptr(), 0, kLongest)));
  return std::string(start.c_str()) + (PyUnicode_GET_LENGTH(text.ptr()) > kLongest ? "..." : "");
}

PyObject* intern(const char* name) {
  return checked(PyUnicode_InternFromString(name)).release().ptr();
}

void match_arguments(const Parameters& parameters, const RawCall& call,
                     std::span<PyObject*> slots) {
  const auto parameter = [&](std::size_t index) {
    return Argument{parameters.function, parameters.names[index], {}};
  };
  if (call.positional_count > parameters.positional_count) {
    throw TypeError(std::string(parameters.function) + ": got " +
                    std::to_string(call.positional_count) + " positional arguments but takes " +
                    std::to_string(parameters.positional_count) + "; give the rest by name");
  }
  PyObject* const* value = call.values;
  for (std::size_t index = 0; index < call.positional_count; ++index) slots[index] = *value++;
  if (call.keywords != nullptr) {
    std::size_t index = 0;
    for (PyObject* keyword : items_of(call.keywords)) {
      index = index_of_keyword(parameters, keyword, index);
      if (slots[index] != nullptr) parameter(index).fail_type("was given twice");
      slots[index] = *value++;
    }
  }
  for (std::size_t index = 0; index < parameters.required_count; ++index) {
    if (slots[index] == nullptr) parameter(index).fail_type("is required");
  }
}

std::string_view to_text(const Argument& argument) {
  PyObject* value = argument.value.ptr();
  if (PyBytes_Check(value)) {
    return {PyBytes_AS_STRING(value), static_cast<std::size_t>(PyBytes_GET_SIZE(value))};
  }
  if (!PyUnicode_Check(value)) argument.fail_type("must be text, not " + describe(value));
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(value, &size);
  if (text == nullptr) throw nb::python_error();
  return {text, static_cast<std::size_t>(size)};
}

std::int64_t to_integer(const Argument& argument) {
  PyObject* value = argument.value.ptr();
  if (PyLong_CheckExact(value) || !is_bool(value)) {
    int overflow = 0;
    const std::int64_t result = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (overflow != 0) argument.fail("has " + describe(value) + ", which overflows 64 bits");
    if (result != -1 || PyErr_Occurred() == nullptr) return result;
    expect_error(PyExc_TypeError);
  }
  argument.fail_type("takes integers, not " + describe(value));
}

double to_real(const Argument& argument) {
  PyObject* value = argument.value.ptr();
  if (PyFloat_CheckExact(value)) return PyFloat_AS_DOUBLE(value);
  // NumPy's text and complex scalars would convert, by parsing and by dropping a part.
  if (PyLong_CheckExact(value) || !(is_text(value) || PyArray_IsScalar(value, ComplexFloating))) {
    const double result = PyFloat_AsDouble(value);
    if (PyErr_Occurred() == nullptr) return result;
    if (PyErr_ExceptionMatches(PyExc_OverflowError) != 0) {
      PyErr_Clear();
      argument.fail("has " + describe(value) + ", which overflows float64");
    }
    expect_error(PyExc_TypeError);
  }
  argument.fail_type("takes real numbers, not " + describe(value));
}

bool to_flag(const Argument& argument) {
  PyObject* value = argument.value.ptr();
  if (is_bool(value)) return PyObject_IsTrue(value) == 1;
  const auto complaint = [&] { return "must be True, False, 1 or 0, not " + describe(value); };
  if (PyIndex_Check(value) == 0) argument.fail_type(complaint());
  const std::int64_t number = to_integer(argument);
  if (number != 0 && number != 1) argument.fail(complaint());
  return number == 1;
}

std::size_t to_choice(const Argument& argument, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, to_text(argument));
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  std::string choices;
  for (const std::string_view name : names)
    choices.append(choices.empty() ? "" : ", ").append(name);
  argument.fail("is " + describe(argument.value) + ", but must be one of " + choices);
}

void read_values(const Argument& argument, FixedList<std::int64_t>& list) {
  convert_each(argument, list, to_integer);
}

void read_values(const Argument& argument, FixedList<double>& list) {
  convert_each(argument, list, to_real);
}

}  // namespace halfpixel::binding
