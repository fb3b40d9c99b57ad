#include "core/layout.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "core/element_type.h"
#include "halfpixel/error.h"
#include "halfpixel/execution.h"

namespace halfpixel {
namespace {

bool is_empty(const Shape& shape) { return std::ranges::find(shape, 0) != shape.end(); }

[[noreturn]] void refuse(std::string_view what, const std::string& fault) {
  throw Error(std::string(what) + " " + fault);
}

[[noreturn]] void refuse_strides(std::string_view what, const TensorLayout& layout,
                                 const std::string& fault) {
  refuse(what,
         "has shape " + to_text(layout.shape) + " and strides " + to_text(layout.strides) + fault);
}

// Whether each stride, and the distance between any two elements, fits in an int64 as bytes.
bool offsets_fit(const TensorLayout& layout) {
  const std::int64_t bytes = facts_of(layout.type).bytes();
  std::int64_t span = bytes;
  for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
    std::int64_t step = 0;
    std::int64_t extent = 0;
    if (__builtin_mul_overflow(layout.strides[axis], bytes, &step) ||
        step == std::numeric_limits<std::int64_t>::min() ||
        __builtin_mul_overflow(std::abs(step), std::max<std::int64_t>(layout.shape[axis], 1) - 1,
                               &extent) ||
        __builtin_add_overflow(span, extent, &span)) {
      return false;
    }
  }
  return true;
}

// In two parts, so that nothing overflows.
std::int64_t packed_bytes(std::int64_t count, ElementType type) {
  const int bits = facts_of(type).bits;
  return (count / 8 * bits) + ((count % 8 * bits + 7) / 8);
}

// A stride that is never taken says nothing, so it is replaced, not checked.
TensorLayout with_dense_strides(const TensorLayout& layout, std::string_view what) {
  TensorLayout dense = with_strides({layout.type, layout.shape}, what);
  for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
    if (layout.strides[axis] != dense.strides[axis] && layout.shape[axis] > 1 &&
        !is_empty(layout.shape)) {
      refuse_strides(what, layout,
                     "; a packed " + std::string(facts_of(layout.type).name) +
                         " tensor must be dense and row-major");
    }
  }
  return dense;
}

}  // namespace

bool is_packed(ElementType type, Packing packing) {
  return packing == Packing::packed && facts_of(type).bits < 8;
}

std::string to_text(const Shape& shape) {
  std::string text = "[";
  for (const std::int64_t length : shape) {
    if (text.size() > 1) text += ", ";
    text += std::to_string(length);
  }
  return text + "]";
}

std::int64_t checked_element_count(ElementType type, const Shape& shape, std::string_view what,
                                   Packing packing) {
  const TypeFacts facts = facts_of(type);
  if (facts.kind == Kind::unknown) {
    throw TypeError(std::string(what) + " has the unknown element type " +
                    std::to_string(static_cast<int>(type)));
  }
  for (const std::int64_t length : shape) {
    if (length < 0 || length > kMaxAxisLength) {
      refuse(what, "has shape " + to_text(shape) + ", with an axis of length " +
                       std::to_string(length) + "; a length must be from 0 to 2^31 - 1");
    }
  }
  if (is_empty(shape)) return 0;

  std::int64_t bytes = facts.bytes();
  for (const std::int64_t length : shape) {
    if (__builtin_mul_overflow(bytes, length, &bytes)) {
      refuse(what, "has shape " + to_text(shape) + ", whose size in bytes overflows 64 bits");
    }
  }
  const std::int64_t count = bytes / facts.bytes();
  if (is_packed(type, packing)) bytes = packed_bytes(count, type);
  if (const std::int64_t limit = max_bytes(); bytes > limit) {
    refuse(what, "(" + std::string(facts.name) + " " + to_text(shape) + ") takes " +
                     std::to_string(bytes) + " bytes, above the limit of " + std::to_string(limit) +
                     "; raise it with set_max_bytes or HALFPIXEL_MAX_BYTES");
  }
  return count;
}

TensorLayout with_strides(TensorLayout layout, std::string_view what, Packing packing) {
  const std::size_t rank = layout.shape.size();
  const bool empty = is_empty(layout.shape);
  if (layout.strides.empty()) {
    layout.strides.resize(rank);
    std::int64_t stride = 1;
    for (std::size_t axis = rank; axis-- > 0;) {
      layout.strides[axis] = stride;
      if (__builtin_mul_overflow(stride, layout.shape[axis], &stride)) {
        if (!empty) refuse(what, "has shape " + to_text(layout.shape) + ", whose size overflows");
        stride = 0;
      }
    }
  }
  if (layout.strides.size() != rank) refuse_strides(what, layout, "; give one stride per axis");
  if (is_packed(layout.type, packing)) return with_dense_strides(layout, what);
  if (!empty && !offsets_fit(layout)) {
    refuse_strides(what, layout, ", whose offsets in bytes overflow 64 bits");
  }
  return layout;
}

void require_distinct_elements(const TensorLayout& layout, std::string_view what) {
  if (is_empty(layout.shape)) return;
  // Each axis must step over all that the finer ones span. Axes that interleave without meeting are
  // refused too: no slicing or transposing makes them, and telling them apart is a knapsack
  // problem.
  const std::size_t rank = layout.shape.size();
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (layout.shape[axis] == 1) continue;
    const std::int64_t step = std::abs(layout.strides[axis]);
    std::int64_t finer_span = 0;
    for (std::size_t other = 0; other < rank; ++other) {
      const std::int64_t other_step = std::abs(layout.strides[other]);
      if (other != axis && other_step <= step) finer_span += other_step * (layout.shape[other] - 1);
    }
    if (step <= finer_span) {
      refuse_strides(what, layout,
                     ", so its axes overlap or interleave; each element needs its own place");
    }
  }
}

ByteRange byte_range(const TensorLayout& strided, Packing packing) {
  if (is_empty(strided.shape)) return {};
  const std::int64_t bytes = facts_of(strided.type).bytes();
  ByteRange range{0, bytes};
  for (std::size_t axis = 0; axis < strided.shape.size(); ++axis) {
    const std::int64_t extent = strided.strides[axis] * (strided.shape[axis] - 1) * bytes;
    (extent < 0 ? range.begin : range.end) += extent;
  }
  if (is_packed(strided.type, packing)) range.end = packed_bytes(range.end, strided.type);
  return range;
}

bool overlap(const void* first, ByteRange first_range, const void* second, ByteRange second_range) {
  if (first_range.begin == first_range.end || second_range.begin == second_range.end) return false;
  const auto address = [](const void* base, std::int64_t offset) {
    return reinterpret_cast<std::uintptr_t>(base) + static_cast<std::uintptr_t>(offset);
  };
  return address(first, first_range.begin) < address(second, second_range.end) &&
         address(second, second_range.begin) < address(first, first_range.end);
}

}  // namespace halfpixel
