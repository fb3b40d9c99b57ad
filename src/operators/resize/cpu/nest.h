// A Resize of any rank and strides, as one shape of loop nest: stacks of images, whose rows hold
// pixels of some channels. Any part may be missing, and is then of length 1.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/element_type.h"
#include "operators/resize/geometry/axis_taps.h"

namespace halfpixel::cpu {

struct Dimension {
  std::int64_t length = 1;          // In outputs.
  std::ptrdiff_t input_stride = 0;  // In bytes.
  std::ptrdiff_t output_stride = 0;
  const AxisTaps* taps = nullptr;  // Null where output j is input j.

  [[nodiscard]] std::int64_t first(std::int64_t j) const {
    return taps != nullptr ? taps->first[static_cast<std::size_t>(j)] : j;
  }
  [[nodiscard]] int width() const { return taps != nullptr ? taps->width : 1; }
  // About how far the taps move from one output to the next.
  [[nodiscard]] double step() const;
};

// Consecutive outputs of one dimension, and the consecutive samples that they read.
struct Span {
  std::int64_t begin = 0;
  std::int64_t source_begin = 0;
  int count = 0;
  int source_count = 0;
};

struct Nest {
  ElementType input_type{};  // A complex number is two channels.
  ElementType output_type{};
  Dimension channel;  // Never resized.
  Dimension x, y;
  std::vector<Dimension> outer;      // Further resized dimensions, innermost first.
  std::vector<Dimension> batch;      // Further unchanged ones.
  std::ptrdiff_t output_offset = 0;  // Of the first output inside the crop.
  std::ptrdiff_t input_end = 0;      // Of the tensor's memory.
  bool contiguous_input_rows = false;
  bool contiguous_output_rows = false;

  // Where y skips rows: the rows that it reads, and the place among them of each output's first.
  std::vector<std::int32_t> needed_rows;
  std::vector<std::int32_t> row_places;

  [[nodiscard]] int channels() const { return static_cast<int>(channel.length); }
  [[nodiscard]] int input_bytes() const { return facts_of(input_type).bytes(); }
  [[nodiscard]] int output_bytes() const { return facts_of(output_type).bytes(); }
  [[nodiscard]] std::int64_t images() const;
  [[nodiscard]] std::int64_t outputs() const {
    return images() * y.length * x.length * channel.length;
  }
  // The most slices of the input that one image of the output is made from.
  [[nodiscard]] double outer_taps() const;
  [[nodiscard]] std::vector<const AxisTaps*> all_taps() const;

  [[nodiscard]] Span pixels(std::int64_t begin, int count) const;
  // These three count the needed rows only.
  [[nodiscard]] Span rows(std::int64_t begin, int count) const;
  [[nodiscard]] const std::int32_t* first_rows() const;
  [[nodiscard]] double row_step() const;
};

// Of its elements, whatever its strides.
double bytes_of(const TensorLayout& layout);

// Innermost first, in the memory order of the larger tensor, with unchanged neighbours merged.
// `taps` has an entry for each axis, which is null if that is unchanged.
std::vector<Dimension> ordered_dimensions(const TensorLayout& input, const TensorLayout& output,
                                          std::span<const AxisTaps* const> taps);

// The bytes up to the first output that reads the input.
std::ptrdiff_t offset_inside_crop(const TensorLayout& output,
                                  std::span<const AxisTaps* const> taps);

// `taps` has an entry for each axis, and must outlive the nest. No axis may be empty.
Nest make_nest(const TensorLayout& input, const TensorLayout& output,
               std::span<const std::optional<AxisTaps>> taps);

}  // namespace halfpixel::cpu
