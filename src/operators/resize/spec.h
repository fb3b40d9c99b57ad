// A Resize with its options checked and read as fractions (R1, R2, R8).
#pragma once

#include <cstdint>
#include <vector>

#include "core/fraction.h"
#include "core/lanczos.h"
#include "halfpixel/resize_options.h"
#include "halfpixel/tensor.h"

namespace halfpixel {

struct AxisSpec {
  std::int64_t input_length = 0;   // n
  std::int64_t output_length = 0;  // m
  // False where s = 1 and nothing is cropped (R3). The fractions below then keep their defaults.
  bool resized = false;
  Fraction scale = 1;           // s
  Fraction resized_length = 0;  // m, unless a convention divides by n·s in its place.
  Fraction roi_start = 0;       // a
  Fraction roi_end = 1;         // b
};

// R8. The defaults serve a side that is not quantized.
struct QuantizationSpec {
  Fraction scale = 1;           // σ
  std::int64_t zero_point = 0;  // z

  bool operator==(const QuantizationSpec&) const = default;
};

struct ResizeSpec {
  ElementType input_type = ElementType::float32;
  ElementType output_type = ElementType::float32;
  std::vector<AxisSpec> axes;  // One for each axis of the tensor.
  ResizeMode mode = ResizeMode::nearest;
  CoordinateTransformation transformation = CoordinateTransformation::half_pixel;
  NearestMode nearest_mode = NearestMode::round_prefer_floor;
  bool antialias = false;
  bool exclude_outside = false;
  Fraction cubic_coeff_a = 0;
  int lobes = kLanczosLobes;  // Only a convention has another number.
  float extrapolation_value = 0;
  QuantizationSpec input_quantization;
  QuantizationSpec output_quantization;

  // Whether the same bits stand for the same value in the input and in the output.
  [[nodiscard]] bool keeps_encoding() const {
    return input_type == output_type && input_quantization == output_quantization;
  }
  // R5: how far from its coordinate an output's filter reaches, in samples.
  [[nodiscard]] Fraction reach(const AxisSpec& axis) const;
  [[nodiscard]] Shape input_shape() const;
  [[nodiscard]] Shape output_shape() const;
};

// Throws Error on bad options, and on tensors that are too long or too large.
ResizeSpec read_resize_options(const TensorLayout& input, const ResizeOptions& options);

}  // namespace halfpixel
