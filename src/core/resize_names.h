// ONNX's names for the values of Resize's attributes, in the order of their enumerations.
#pragma once

#include <array>
#include <string_view>

namespace halfpixel {

inline constexpr auto kModes = std::to_array<std::string_view>({"nearest", "linear", "cubic"});
inline constexpr auto kTransformations = std::to_array<std::string_view>(
    {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "asymmetric",
     "tf_half_pixel_for_nn", "align_corners", "tf_crop_and_resize"});
inline constexpr auto kNearestModes = std::to_array<std::string_view>(
    {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil", "opset10"});
inline constexpr auto kPolicies =
    std::to_array<std::string_view>({"stretch", "not_larger", "not_smaller"});

}  // namespace halfpixel
