#include "support/draws.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "core/layout.h"
#include "support/resize_case.h"

namespace halfpixel::test {

bool one_in(int count) { return between(1, count) == count; }

Shape shuffled_axes(std::int64_t rank) {
  Shape axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  for (std::int64_t i = 0; i + 1 < rank; ++i) std::swap(axes[i], axes[between(i, rank - 1)]);
  return axes;
}

Shape draw_strides(const Shape& shape) {
  Shape strides(shape.size());
  Shape order = shuffled_axes(std::ssize(shape));
  if (one_in(2)) std::ranges::sort(order, std::greater{});
  std::int64_t span = 1;
  for (const std::int64_t axis : order) {
    const std::int64_t step = one_in(4) ? (span * between(1, 2)) + between(0, 3) : span;
    strides[axis] = one_in(4) ? -step : step;
    span = step * std::max<std::int64_t>(shape[axis], 1);
  }
  return strides;
}

Shape draw_input_strides(Tensor& tensor) {
  Shape strides = draw_strides(tensor.shape);
  for (std::int64_t& stride : strides) {
    if (one_in(10)) stride = 0;
  }
  make_broadcast_slices_equal(tensor, strides);
  return strides;
}

// By a round trip through memory.
void make_broadcast_slices_equal(Tensor& tensor, const Shape& strides) {
  const ByteRange range = byte_range({tensor.type, tensor.shape, strides});
  std::vector<std::byte> memory(range.end - range.begin);
  scatter(tensor, strides, memory.data() - range.begin);
  gather(memory.data() - range.begin, strides, tensor);
}

}  // namespace halfpixel::test
