// Checked sizes and strides. `what` starts each error message, as in "resize: the input".
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "halfpixel/quantize_options.h"
#include "halfpixel/tensor.h"

namespace halfpixel {

inline constexpr std::int64_t kMaxAxisLength = (std::int64_t{1} << 31) - 1;

// "[1, 3, 8, 8]"
std::string to_text(const Shape& shape);

// Whether elements of the type share bytes.
bool is_packed(ElementType type, Packing packing);

// Throws Error on an unknown type, a negative or overlong axis, or a size above max_bytes().
std::int64_t checked_element_count(ElementType type, const Shape& shape, std::string_view what,
                                   Packing packing = Packing::byte_each);

// The layout with its strides filled in. Throws Error if they are miscounted or overflow, or if
// the tensor is packed and they are not dense and row-major.
TensorLayout with_strides(TensorLayout layout, std::string_view what,
                          Packing packing = Packing::byte_each);

// Throws Error unless the (filled-in) strides give each element its own place.
void require_distinct_elements(const TensorLayout& layout, std::string_view what);

// The bytes that a tensor spans, relative to its data pointer; empty for an empty tensor.
struct ByteRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};
ByteRange byte_range(const TensorLayout& strided, Packing packing = Packing::byte_each);

bool overlap(const void* first, ByteRange first_range, const void* second, ByteRange second_range);

}  // namespace halfpixel
