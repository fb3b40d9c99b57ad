#include "destination.h"

#include <utility>

#include "dlpack.h"
#include "dtypes.h"

namespace halfpixel::binding {

Destination::Destination(const Argument& out, std::optional<ElementType> type, const char* origin)
    : out_(out), type_(type) {
  if (out.absent()) return;
  const Array& array = given_.emplace(out, Access::write);
  if (type && *type != array.type()) {
    out.fail_type("has type " + name_of(array.type()) + ", but " + origin + " is " +
                  name_of(*type));
  }
  type_ = array.type();
}

std::vector<std::int64_t> Destination::strides(const Shape& shape, const Array& input) const {
  if (!given_) return input.strides_like(shape);
  given_->require_shape(shape, out_);
  return given_->layout().strides;
}

Destination::Result Destination::result(const TensorLayout& layout) const {
  if (given_) {
    note_write(out_.value);
    return {nb::borrow(out_.value), given_->data()};
  }
  nb::object array = make_ndarray(layout.type, layout.shape, layout.strides);
  void* data = PyArray_DATA(as_array(array));
  return {std::move(array), data};
}

}  // namespace halfpixel::binding
