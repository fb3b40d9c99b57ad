// Which input pixels each output pixel of a Conv or a pool reads.
#pragma once

#include <array>
#include <cstdint>

#include "halfpixel/tensor.h"

namespace halfpixel::layers {

struct WindowAxis {
  std::int64_t input = 1;
  std::int64_t output = 1;
  std::int64_t taps = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t before = 0;  // Padding.
  std::int64_t after = 0;
  bool is_transposed = false;

  // −1 where the tap reads padding, or falls between a transposed Conv's inputs.
  [[nodiscard]] std::int64_t source(std::int64_t index, std::int64_t tap) const {
    std::int64_t place = (index * stride) + (tap * dilation) - before;
    if (is_transposed) {
      const std::int64_t spread = index + before - (tap * dilation);
      place = spread % stride == 0 ? spread / stride : -1;
    }
    return place >= 0 && place < input ? place : -1;
  }

  // Of a pool. The taps that ceil_mode puts beyond the padding never count.
  [[nodiscard]] std::int64_t counted_taps(std::int64_t index, bool counts_padding) const;
};

// An output pixel.
struct Pixel {
  std::int64_t image = 0;
  std::array<std::int64_t, 3> index{};
};

// One with fewer than three axes has the last ones.
struct Window {
  std::array<WindowAxis, 3> axes{};
  std::int64_t images = 1;
  int rank = 0;

  [[nodiscard]] std::int64_t taps() const { return axes[0].taps * axes[1].taps * axes[2].taps; }
  [[nodiscard]] std::int64_t pixels() const {
    return images * axes[0].output * axes[1].output * axes[2].output;
  }
  // Each output pixel reads the input pixel of its own number, and no other.
  [[nodiscard]] bool is_pointwise() const;
  [[nodiscard]] bool has_padding() const;

  [[nodiscard]] Pixel pixel_at(std::int64_t number) const;
  void advance(Pixel& pixel) const {
    for (std::size_t axis = 3; axis-- > 0;) {
      if (++pixel.index[axis] < axes[axis].output) return;
      pixel.index[axis] = 0;
    }
    ++pixel.image;
  }

  [[nodiscard]] std::int64_t counted_taps(const Pixel& pixel, bool counts_padding) const;

  // Calls visit(line) for each line of taps along the last axis, with the number of the input pixel
  // that starts its row; or −1 if all of the line is padding.
  template <class Visit>
  void for_each_line(const Pixel& pixel, const Visit& visit) const {
    for (std::int64_t first = 0; first < axes[0].taps; ++first) {
      const std::int64_t plane = axes[0].source(pixel.index[0], first);
      for (std::int64_t second = 0; second < axes[1].taps; ++second) {
        const std::int64_t row = axes[1].source(pixel.index[1], second);
        const std::int64_t rows = (((pixel.image * axes[0].input) + plane) * axes[1].input) + row;
        visit(plane < 0 || row < 0 ? -1 : rows * axes[2].input);
      }
    }
  }

  // Calls visit(source) for each tap, with the number of an input pixel, or −1.
  template <class Visit>
  void for_each_tap(const Pixel& pixel, const Visit& visit) const {
    for_each_line(pixel, [&](std::int64_t line) {
      for (std::int64_t tap = 0; tap < axes[2].taps; ++tap) {
        const std::int64_t column = axes[2].source(pixel.index[2], tap);
        visit(line < 0 || column < 0 ? -1 : line + column);
      }
    });
  }

  // One value for each of its own axes.
  [[nodiscard]] Shape each(std::int64_t WindowAxis::* field) const;
};

}  // namespace halfpixel::layers
