#include "operators/layers/window.h"

#include <algorithm>
#include <span>

namespace halfpixel::layers {

std::int64_t WindowAxis::counted_taps(std::int64_t index, bool counts_padding) const {
  const std::int64_t start = (index * stride) - before;
  const auto taps_below = [&](std::int64_t end) {
    return std::clamp<std::int64_t>((end - start + dilation - 1) / dilation, 0, taps);
  };
  return counts_padding ? taps_below(input + after) : taps_below(input) - taps_below(0);
}

bool Window::is_pointwise() const {
  return std::ranges::all_of(axes, [](const WindowAxis& axis) {
    return axis.taps == 1 && axis.stride == 1 && axis.before == 0 && axis.output == axis.input;
  });
}

bool Window::has_padding() const {
  return std::ranges::any_of(axes, [](const WindowAxis& axis) {
    return axis.is_transposed || axis.before > 0 ||
           (axis.output > 0 && axis.source(axis.output - 1, axis.taps - 1) < 0);
  });
}

Pixel Window::pixel_at(std::int64_t number) const {
  Pixel pixel;
  for (std::size_t axis = 3; axis-- > 0; number /= axes[axis].output) {
    pixel.index[axis] = number % axes[axis].output;
  }
  pixel.image = number;
  return pixel;
}

std::int64_t Window::counted_taps(const Pixel& pixel, bool counts_padding) const {
  std::int64_t count = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    count *= axes[axis].counted_taps(pixel.index[axis], counts_padding);
  }
  return count;
}

Shape Window::each(std::int64_t WindowAxis::* field) const {
  Shape values;
  for (const WindowAxis& axis : std::span(axes).last(rank)) values.push_back(axis.*field);
  return values;
}

}  // namespace halfpixel::layers
