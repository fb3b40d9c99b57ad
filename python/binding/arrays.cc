#include "arrays.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdlib>
#include <numeric>
#include <string>
#include <utility>

#include "dlpack.h"
#include "dtypes.h"
#include "halfpixel/execution.h"

namespace halfpixel::binding {
namespace {

bool is_masked(nb::handle array) {
  return !PyArray_CheckExact(array.ptr()) &&
         nb::isinstance(array, nb::module_::import_("numpy.ma").attr("MaskedArray"));
}

// Item sizes are powers of two.
bool has_whole_strides(PyArrayObject* array) {
  const npy_intp fraction = PyArray_ITEMSIZE(array) - 1;
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    if ((PyArray_STRIDE(array, axis) & fraction) != 0 && PyArray_DIM(array, axis) > 1) return false;
  }
  return true;
}

nb::object dense_native_copy(nb::handle array, ElementType type, const Argument& argument) {
  const std::int64_t bytes = PyArray_NBYTES(as_array(array));
  if (bytes > max_bytes()) {
    argument.fail("needs " + std::to_string(bytes) + " bytes, above the limit of " +
                  std::to_string(max_bytes()) + "; raise it with set_max_bytes");
  }
  return checked(PyArray_FromArray(as_array(array), as_descr(numpy_dtype(type).inc_ref()),
                                   NPY_ARRAY_ENSURECOPY | NPY_ARRAY_ENSUREARRAY));
}

}  // namespace

nb::tuple to_tuple(std::span<const std::int64_t> shape) {
  nb::list lengths;
  for (const std::int64_t length : shape) lengths.append(length);
  return nb::tuple(lengths);
}

std::string describe_shape(std::span<const std::int64_t> shape) {
  return nb::repr(to_tuple(shape)).c_str();
}

bool is_array(nb::handle value) {
  return PyArray_Check(value.ptr()) || nb::hasattr(value, "__dlpack__");
}

nb::object to_ndarray(const Argument& argument, Access access) {
  const nb::handle value = argument.value;
  if (!is_array(value)) {
    argument.fail_type(std::string("must be a NumPy array or a DLPack tensor, not ") +
                       Py_TYPE(value.ptr())->tp_name);
  }
  if (!PyArray_Check(value.ptr())) return view_of_dlpack(argument, access);
  if (is_masked(value)) {
    argument.fail_type("is a masked array, whose mask would be ignored; pass its filled() or data");
  }
  if (access == Access::write && !PyArray_ISWRITEABLE(as_array(value))) {
    argument.fail("is read-only");
  }
  return nb::borrow(value);
}

nb::object make_ndarray(ElementType type, std::span<const std::int64_t> shape,
                        std::span<const std::int64_t> strides, void* data) {
  const nb::handle dtype = numpy_dtype(type);
  const npy_intp item_size = PyDataType_ELSIZE(as_descr(dtype));
  FixedList<npy_intp, kMaxRank> lengths;
  FixedList<npy_intp, kMaxRank> byte_strides;
  std::ranges::copy(shape, lengths.resize(shape.size()));
  std::ranges::transform(strides, byte_strides.resize(strides.size()),
                         [&](std::int64_t stride) { return stride * item_size; });
  return checked(PyArray_NewFromDescr(&PyArray_Type, as_descr(dtype.inc_ref()),
                                      static_cast<int>(shape.size()), lengths.span().data(),
                                      strides.empty() ? nullptr : byte_strides.span().data(), data,
                                      data == nullptr ? 0 : NPY_ARRAY_WRITEABLE, nullptr));
}

nb::object copy_to_ndarray(const TensorView& tensor) {
  nb::object array = make_ndarray(tensor.layout.type, tensor.layout.shape, {});
  std::copy_n(static_cast<const std::byte*>(tensor.data), PyArray_NBYTES(as_array(array)),
              static_cast<std::byte*>(PyArray_DATA(as_array(array))));
  return array;
}

Array::Array(nb::object ndarray, const Argument& argument, Access access)
    : array_(std::move(ndarray)), type_(element_type(dtype_of(array_), argument)) {
  const bool swapped = PyArray_ISBYTESWAPPED(as_array(array_));
  if (swapped || !has_whole_strides(as_array(array_))) {
    if (access == Access::write) {
      argument.fail(swapped
                        ? "must have the machine's byte order, not " + describe(dtype_of(array_))
                        : "has strides " + describe(array_.attr("strides")) +
                              ", which are not multiples of its item size");
    }
    array_ = dense_native_copy(array_, type_, argument);
  }
  PyArrayObject* array = as_array(array_);
  data_ = PyArray_DATA(array);
  const int item_shift = std::countr_zero(static_cast<std::size_t>(PyArray_ITEMSIZE(array)));
  const auto rank = static_cast<std::size_t>(PyArray_NDIM(array));
  std::int64_t* lengths = shape_.resize(rank);
  std::int64_t* steps = strides_.resize(rank);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    lengths[axis] = PyArray_DIMS(array)[axis];
    steps[axis] = PyArray_STRIDES(array)[axis] >> item_shift;
  }
}

void Array::require_shape(const Shape& shape, const Argument& argument) const {
  if (!std::ranges::equal(shape, shape_.span())) {
    argument.fail("has shape " + describe_shape(shape_.span()) + ", but the result has shape " +
                  describe_shape(shape));
  }
}

std::vector<std::int64_t> Array::strides_like(const Shape& shape) const {
  std::vector<std::size_t> order(shape.size());  // The innermost axis first.
  const auto is_dense = [&] {
    std::int64_t expected = 1;
    for (const std::size_t axis : order) {
      const std::int64_t length = shape_.span()[axis];
      if (length != 1 && strides()[axis] != expected) return false;
      expected *= length;
    }
    return true;
  };
  std::iota(order.rbegin(), order.rend(), 0);
  if (!is_dense() && std::ranges::count(shape_.span(), 0) == 0) {
    std::ranges::reverse(order);
    if (!is_dense()) {
      std::ranges::reverse(order);
      std::ranges::stable_sort(order, {},
                               [&](std::size_t axis) { return std::abs(strides()[axis]); });
    }
  }

  // An empty result's other lengths may multiply to more than 64 bits hold.
  if (std::ranges::count(shape, 0) != 0) return {};
  std::vector<std::int64_t> result(shape.size());
  std::int64_t stride = 1;
  for (const std::size_t axis : order) {
    result[axis] = stride;
    stride *= shape[axis];
  }
  return result;
}

}  // namespace halfpixel::binding
