#include "operation/tensor.h"

#include <algorithm>
#include <utility>

#include "arithmetic/rounding.h"
#include "arithmetic/small_float.h"
#include "core/layout.h"
#include "core/text.h"
#include "cpu/packing.h"
#include "cpu/strided_copy.h"

namespace halfpixel {

double decode(const TypeFacts& type, std::uint64_t bits) {
  if (type.is_signed_int()) {
    const int spare = 64 - type.bits;
    return static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare);
  }
  if (type.is_small_float()) return conventions::element_value(type, bits);
  return type.is_float() ? conventions::value_of(type, bits) : static_cast<double>(bits);
}

Tensor::Tensor(ElementType type, Shape shape)
    : tensor_{.layout = {type, std::move(shape)}},
      scalar_(facts_of(part_type(type))),
      bytes_(scalar_.bytes()),
      parts_(part_type(type) == type ? 1 : 2),
      size_(parts_ * checked_element_count(type, tensor_.layout.shape, "a tensor")) {
  tensor_.data.resize(size_ * bytes_);
}

Tensor Tensor::copy_of(const TensorView& view, std::string_view what, Packing packing) {
  checked_element_count(view.layout.type, view.layout.shape, what);
  const TensorLayout from = with_strides(view.layout, what, packing);
  Tensor copy(from.type, from.shape);
  if (copy.size_ == 0) return copy;
  if (view.data == nullptr) throw Error(std::string(what) + " is a null pointer");

  const auto* const source = static_cast<const std::byte*>(view.data);
  if (is_packed(from.type, packing)) {
    cpu::unpack(copy.scalar_.bits, source, 0, copy.size_, copy.data());
  } else {
    const std::ptrdiff_t item = facts_of(from.type).bytes();
    std::vector<cpu::CopyAxis> axes;
    std::ptrdiff_t dense = item;
    for (std::size_t axis = from.shape.size(); axis-- > 0; dense *= from.shape[axis]) {
      axes.push_back({from.shape[axis], from.strides[axis] * item, dense});
    }
    cpu::copy_strided(source, copy.data(), axes, item);
  }
  if (copy.scalar_.bits < 8) {
    for (std::byte& each : copy.tensor_.data) {
      each &= static_cast<std::byte>(low_ones(copy.scalar_.bits));
    }
  }
  return copy;
}

std::string Tensor::text_of(std::uint64_t bits) const {
  if (scalar_.kind == Kind::unsigned_int) return std::to_string(bits);
  if (scalar_.is_signed_int()) {
    const int spare = 64 - scalar_.bits;
    return std::to_string(static_cast<std::int64_t>(bits << spare) >> spare);
  }
  const double number = value_of(bits);
  return std::isnan(number) ? "NaN" : number_text(number);
}

Shape Tensor::index_of(std::int64_t position) const {
  Shape index(shape().size());
  position /= parts_;
  for (std::size_t axis = index.size(); axis-- > 0; position /= shape()[axis]) {
    index[axis] = position % shape()[axis];
  }
  return index;
}

Tensor::Extent Tensor::extent() const {
  Extent extent;
  for (std::int64_t position = 0; position < size_; ++position) {
    const double size = std::abs(value(position));
    if (std::isfinite(size)) {
      extent.largest = std::max(extent.largest, size);
    } else {
      extent.all_finite = false;
    }
  }
  return extent;
}

std::string index_text(const Shape& index) {
  std::string text = to_text(index);
  std::erase(text, ' ');
  return text;
}

}  // namespace halfpixel
