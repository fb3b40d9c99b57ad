#include "operators/resize/conventions/alpha.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>

#include "operators/resize/spec.h"

namespace halfpixel::conventions {
namespace {

// Calls visit(the offset of a pixel's first channel) for each pixel, in row-major order.
template <class Visit>
void for_each_pixel(const TensorLayout& layout, const Visit& visit, std::size_t axis = 0,
                    std::int64_t offset = 0) {
  const std::int64_t length = layout.shape[axis];
  const std::int64_t stride = layout.strides[axis];
  if (axis + 2 == layout.shape.size()) {
    for (std::int64_t i = 0; i < length; ++i) visit(offset + (i * stride));
    return;
  }
  for (std::int64_t i = 0; i < length; ++i) {
    for_each_pixel(layout, visit, axis + 1, offset + (i * stride));
  }
}

bool is_empty(const Shape& shape) { return std::ranges::count(shape, 0) != 0; }

}  // namespace

bool has_alpha(const TensorLayout& input) {
  return input.type == ElementType::uint8 && input.shape.size() > 2 &&
         (input.shape.back() == 2 || input.shape.back() == 4);
}

bool filters_alpha(const TensorLayout& input, const ResizeSpec& spec) {
  const Shape output = spec.output_shape();
  return has_alpha(input) && spec.output_type == input.type && spec.mode != ResizeMode::nearest &&
         output.back() == input.shape.back() && output != input.shape && !is_empty(output) &&
         !is_empty(input.shape);
}

std::vector<std::uint8_t> premultiplied(const void* pixels, const TensorLayout& layout) {
  const Shape& shape = layout.shape;
  std::vector<std::uint8_t> result(
      std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>()));
  const std::int64_t colours = shape.back() - 1;
  const std::int64_t step = layout.strides.back();
  std::uint8_t* to = result.data();
  for_each_pixel(layout, [&to, pixels, colours, step](std::int64_t offset) {
    const std::uint8_t* from = static_cast<const std::uint8_t*>(pixels) + offset;
    std::uint8_t* const pixel = to;
    const unsigned alpha = from[colours * step];
    for (std::int64_t colour = 0; colour < colours; ++colour) {
      pixel[colour] = static_cast<std::uint8_t>(((from[colour * step] * alpha) + 127) / 255);
    }
    pixel[colours] = static_cast<std::uint8_t>(alpha);
    to = pixel + colours + 1;
  });
  return result;
}

void unpremultiply(void* pixels, const TensorLayout& layout) {
  const std::int64_t colours = layout.shape.back() - 1;
  const std::int64_t step = layout.strides.back();
  for_each_pixel(layout, [pixels, colours, step](std::int64_t offset) {
    std::uint8_t* pixel = static_cast<std::uint8_t*>(pixels) + offset;
    const unsigned alpha = pixel[colours * step];
    if (alpha == 0 || alpha == 255) return;
    for (std::int64_t colour = 0; colour < colours; ++colour) {
      std::uint8_t& value = pixel[colour * step];
      value = static_cast<std::uint8_t>(std::min(255U * value / alpha, 255U));
    }
  });
}

}  // namespace halfpixel::conventions
