#include "destination.h"

#include <utility>

#include "dtypes.h"

namespace halfpixel::binding {

Destination::Destination(const Argument& out, const Argument& dtype, ElementType default_type)
    : out_(out), type_(to_element_type(dtype).value_or(default_type)) {
  if (out.absent()) return;
  const Array& array = given_.emplace(out, Access::write);
  if (!dtype.absent() && type_ != array.type()) {
    out.fail_type("has type " + name_of(array.type()) + ", but dtype is " + name_of(type_));
  }
  type_ = array.type();
}

std::vector<std::int64_t> Destination::strides(const Shape& shape, const Array& input) const {
  if (!given_) return input.strides_like(shape);
  given_->require_shape(shape, out_);
  return given_->layout().strides;
}

Destination::Result Destination::result(const TensorLayout& layout) const {
  if (given_) return {nb::borrow(out_.value), given_->data()};
  nb::object array = make_ndarray(layout.type, layout.shape, layout.strides);
  void* data = PyArray_DATA(as_array(array));
  return {std::move(array), data};
}

}  // namespace halfpixel::binding
