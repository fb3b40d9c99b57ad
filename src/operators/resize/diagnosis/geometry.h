// What the diagnosis needs of a ResizeSpec, in doubles.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "halfpixel/resize_options.h"

namespace halfpixel {
struct ResizeSpec;
}

namespace halfpixel::diagnose {

// c(j) = start + j·step. Computed in floating point, it takes at most `roundings` roundings, of
// numbers no larger than extent + j·extent_step.
struct AxisGeometry {
  std::int64_t input_length = 0;
  std::int64_t output_length = 0;
  bool resized = false;
  double scale = 1;
  bool scale_is_ratio = true;  // s = m/n.
  double start = 0;
  double step = 1;
  int roundings = 0;
  double extent = 0;
  double extent_step = 0;
  // The outputs that are not extrapolated.
  std::int64_t inside_begin = 0;
  std::int64_t inside_end = 0;
};

struct ResizeGeometry {
  ElementType input_type = ElementType::float32;
  ElementType output_type = ElementType::float32;
  std::vector<AxisGeometry> axes;
  ResizeMode mode = ResizeMode::nearest;
  NearestMode nearest_mode = NearestMode::round_prefer_floor;
  bool crops = false;
  bool antialias = false;
  bool exclude_outside = false;
  double cubic_coeff_a = 0;
  int lobes = 0;
  bool copies = false;  // Outputs are the bits of inputs.
  double extrapolation_value = 0;
  Quantization input_quantization;
  Quantization output_quantization;
};

ResizeGeometry geometry_of(const ResizeSpec& spec);

// As if no output were outside the crop.
ResizeGeometry without_extrapolation(ResizeGeometry geometry);

// Each axis's scale, as in "5/2".
std::vector<std::string> scale_texts(const ResizeSpec& spec);

}  // namespace halfpixel::diagnose
