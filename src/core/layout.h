// Checked sizes and strides. `what` starts each error message, as in "resize: the input".
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "halfpixel/tensor.h"

namespace halfpixel {

inline constexpr std::int64_t kMaxAxisLength = (std::int64_t{1} << 31) - 1;

// "[1, 3, 8, 8]"
std::string to_text(const Shape& shape);

// Throws Error on an unknown type, a negative or overlong axis, or a size above max_bytes().
std::int64_t checked_element_count(ElementType type, const Shape& shape, std::string_view what);

// The layout with its strides filled in. Throws Error if they are miscounted or overflow.
TensorLayout with_strides(TensorLayout layout, std::string_view what);

// Throws Error unless the (filled-in) strides give each element its own place.
void require_distinct_elements(const TensorLayout& layout, std::string_view what);

// The bytes that a tensor spans, relative to its data pointer; empty for an empty tensor.
struct ByteRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};
ByteRange byte_range(const TensorLayout& strided);

bool overlap(const void* first, ByteRange first_range, const void* second, ByteRange second_range);

}  // namespace halfpixel
