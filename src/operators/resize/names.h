// ONNX's names for the values of Resize's attributes, in the order of their enumerations.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "halfpixel/resize_options.h"

namespace halfpixel {

inline constexpr auto kModes =
    std::to_array<std::string_view>({"nearest", "linear", "cubic", "area", "lanczos"});
inline constexpr auto kOnnxModes = std::span(kModes).first<3>();
inline constexpr auto kTransformations = std::to_array<std::string_view>(
    {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "asymmetric",
     "tf_half_pixel_for_nn", "align_corners", "tf_crop_and_resize"});
inline constexpr auto kNearestModes = std::to_array<std::string_view>(
    {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil", "opset10"});
inline constexpr auto kPolicies =
    std::to_array<std::string_view>({"stretch", "not_larger", "not_smaller"});

constexpr std::string_view name_of(ResizeMode mode) {
  return kModes.at(static_cast<std::size_t>(mode));
}

constexpr std::string_view name_of(CoordinateTransformation transformation) {
  return kTransformations.at(static_cast<std::size_t>(transformation));
}

constexpr std::string_view name_of(NearestMode mode) {
  return kNearestModes.at(static_cast<std::size_t>(mode));
}

constexpr std::string_view name_of(AspectRatioPolicy policy) {
  return kPolicies.at(static_cast<std::size_t>(policy));
}

}  // namespace halfpixel
