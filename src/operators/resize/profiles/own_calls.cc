// The calls of Pillow, OpenCV and PyTorch that people resize pictures with.
#include <array>

#include "operators/resize/profiles/profiles.h"

namespace halfpixel::conventions {

ResizeOptions OwnCall::with_lists_of(ResizeOptions options) const {
  const ResizeOptions defaults;
  options.mode = mode;
  options.coordinate_transformation_mode = transformation;
  options.antialias = defaults.antialias;
  if (antialias) options.antialias = true;
  options.nearest_mode = defaults.nearest_mode;
  options.exclude_outside = defaults.exclude_outside;
  options.cubic_coeff_a = defaults.cubic_coeff_a;
  return options;
}

std::span<const OwnCall> own_calls() {
  using enum CoordinateTransformation;
  using enum ResizeMode;
  static constexpr auto kCalls = std::to_array<OwnCall>({
      {"pillow", "BILINEAR", linear},
      {"pillow", "BICUBIC", cubic},
      {"pillow", "LANCZOS", lanczos},
      {"pillow", "BOX", area},
      {"opencv", "INTER_LINEAR", linear},
      {"opencv", "INTER_CUBIC", cubic},
      {"opencv", "INTER_AREA", area},
      {"opencv", "INTER_LANCZOS4", lanczos},
      {"opencv", "INTER_NEAREST", nearest, asymmetric},
      {"pillow", "NEAREST", nearest},
      {"opencv", "INTER_NEAREST_EXACT", nearest},
      {"pytorch", R"(mode="bilinear")", linear},
      {"pytorch", R"(mode="bilinear", antialias=True)", linear, half_pixel, true},
      {"pytorch", R"(mode="bilinear", align_corners=True)", linear, align_corners},
      {"pytorch", R"(mode="bicubic")", cubic},
      {"pytorch", R"(mode="bicubic", antialias=True)", cubic, half_pixel, true},
      {"pytorch", R"(mode="bicubic", align_corners=True)", cubic, align_corners},
      {"pytorch", R"(mode="lanczos", antialias=True)", lanczos, half_pixel, true},
      {"pytorch", R"(mode="area")", area},
      {"pytorch", R"(mode="nearest")", nearest, asymmetric},
      {"pytorch", R"(mode="nearest-exact")", nearest},
  });
  return kCalls;
}

}  // namespace halfpixel::conventions
