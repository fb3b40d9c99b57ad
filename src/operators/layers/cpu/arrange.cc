#include "operators/layers/cpu/arrange.h"

#include <algorithm>
#include <vector>

#include "core/element_type.h"
#include "cpu/strided_copy.h"
#include "operation/plan.h"

namespace halfpixel::layers {

void copy(const TensorView& from, void* to, const Shape& strides) {
  const Shape& shape = from.layout.shape;
  if (std::ranges::count(shape, 0) != 0) return;
  const std::ptrdiff_t item = facts_of(from.layout.type).bytes();
  std::vector<cpu::CopyAxis> axes;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    axes.push_back({shape[axis], from.layout.strides[axis] * item, strides[axis] * item});
  }
  std::ranges::sort(axes, {}, &cpu::CopyAxis::to_stride);
  // A loop over a picture's three channels would spend its time starting.
  constexpr std::int64_t kShort = 8;
  if (axes.size() > 1 && axes[0].length < kShort && axes[0].from_stride != item) {
    std::swap(axes[0], axes[1]);
  }
  cpu::copy_strided(static_cast<const std::byte*>(from.data), static_cast<std::byte*>(to), axes,
                    item);
}

Arranged::Arranged(const TensorView& view, const Shape& strides)
    : data_(static_cast<const std::byte*>(view.data)) {
  const TensorLayout& layout = view.layout;
  if (are_same_strides(layout.shape, layout.strides, strides)) return;
  copy_ = std::make_unique_for_overwrite<std::byte[]>(element_count(layout.shape) *
                                                      facts_of(layout.type).bytes());
  copy(view, copy_.get(), strides);
  data_ = copy_.get();
}

Arranged::Arranged(const TensorView& view, bool channels_last)
    : Arranged(view, dense_strides(view.layout.shape, channels_last)) {}

}  // namespace halfpixel::layers
