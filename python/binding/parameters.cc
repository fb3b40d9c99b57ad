#include "parameters.h"

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "arrays.h"
#include "core/binary_number.h"
#include "dtypes.h"

namespace halfpixel::binding {
namespace {

bool is_list(PyObject* value) { return PyList_Check(value) || PyTuple_Check(value); }

// Null unless the argument has an element type of its own.
nb::object typed_ndarray(const Argument& argument) {
  PyObject* value = argument.value.ptr();
  if (argument.absent() || PyFloat_CheckExact(value) || PyLong_CheckExact(value)) return {};
  if (PyArray_IsScalar(value, Generic)) return checked(PyArray_FromScalar(value, nullptr));
  return is_array(value) ? to_ndarray(argument, Access::read) : nb::object();
}

// `store(number, array, place)` writes each number of a Python number or of nested lists.
template <class Store>
nb::object from_numbers(const Argument& argument, ElementType type, const Store& store) {
  if (!is_list(argument.value.ptr())) {
    nb::object scalar = make_ndarray(type, {}, {});
    store(argument, as_array(scalar), PyArray_BYTES(as_array(scalar)));
    return scalar;
  }
  // As objects, so that NumPy finds the shape and converts nothing.
  const nb::object held =
      checked(PyArray_FROMANY(argument.value.ptr(), NPY_OBJECT, 0, 0, NPY_ARRAY_CARRAY));
  PyArrayObject* numbers = as_array(held);
  const Shape shape(PyArray_DIMS(numbers), PyArray_DIMS(numbers) + PyArray_NDIM(numbers));
  nb::object result = make_ndarray(type, shape, {});
  PyArrayObject* array = as_array(result);
  for (npy_intp index = 0; index < PyArray_SIZE(array); ++index) {
    PyObject* number = static_cast<PyObject**>(PyArray_DATA(numbers))[index];
    store({argument.function, argument.name, number}, array,
          PyArray_BYTES(array) + (index * PyArray_ITEMSIZE(array)));
  }
  return result;
}

void store_float32(const Argument& number, PyArrayObject* /*array*/, char* place) {
  constexpr double kLeastThatOverflows = 0x1.ffffffp127;
  const double value = to_real(number);
  if (std::isfinite(value) && std::abs(value) >= kLeastThatOverflows) {
    number.fail("has " + describe(number.value) + ", which overflows float32");
  }
  const auto narrowed = static_cast<float>(value);
  std::memcpy(place, &narrowed, sizeof narrowed);
}

void store_integer(const Argument& number, const TypeFacts& type, char* place) {
  const std::int64_t value = to_integer(number);
  if (value < lowest_integer(type) || value > highest_integer(type)) {
    number.fail("has " + std::to_string(value) + ", but " + std::string(type.name) + " holds " +
                std::to_string(static_cast<std::int64_t>(lowest_integer(type))) + " to " +
                std::to_string(static_cast<std::uint64_t>(highest_integer(type))));
  }
  static_assert(std::endian::native == std::endian::little);
  const std::uint64_t bits = static_cast<std::uint64_t>(value) & low_ones(type.bits);
  std::memcpy(place, &bits, static_cast<std::size_t>(type.bytes()));
}

void store_exactly(const Argument& number, const TypeFacts& type, PyArrayObject* array,
                   char* place) {
  const nb::float_ value(to_real(number));
  if (PyArray_SETITEM(array, place, value.ptr()) != 0) throw nb::python_error();
  if (!value.equal(checked(PyArray_GETITEM(array, place)))) {
    number.fail("has " + describe(number.value) + ", which " + std::string(type.name) +
                " cannot hold");
  }
}

}  // namespace

nb::object real_parameter(const Argument& argument) {
  nb::object typed = typed_ndarray(argument);
  if (typed.is_valid()) return typed;
  return from_numbers(argument, ElementType::float32, store_float32);
}

ZeroPoint::ZeroPoint(const Argument& argument)
    : argument_(argument), typed_(typed_ndarray(argument)) {}

std::optional<ElementType> ZeroPoint::own_type() const {
  if (!typed_.is_valid()) return std::nullopt;
  return element_type(dtype_of(typed_), argument_);
}

nb::object ZeroPoint::ndarray(ElementType type) const {
  if (typed_.is_valid()) return typed_;
  const TypeFacts facts = facts_of(type);
  return from_numbers(argument_, type,
                      [&](const Argument& number, PyArrayObject* array, char* place) {
                        if (facts.is_int()) {
                          store_integer(number, facts, place);
                        } else {
                          store_exactly(number, facts, array, place);
                        }
                      });
}

}  // namespace halfpixel::binding
