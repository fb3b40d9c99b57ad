#include "resize_arguments.h"

#include <array>
#include <string_view>

namespace halfpixel::binding {
namespace {

constexpr auto kModes = std::to_array<std::string_view>({"nearest", "linear", "cubic"});
constexpr auto kTransformations = std::to_array<std::string_view>(
    {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "asymmetric",
     "tf_half_pixel_for_nn", "align_corners", "tf_crop_and_resize"});
constexpr auto kNearestModes = std::to_array<std::string_view>(
    {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil", "opset10"});
constexpr auto kPolicies =
    std::to_array<std::string_view>({"stretch", "not_larger", "not_smaller"});

}  // namespace

const ResizeOptions ResizeAttributes::kDefaults{};

ResizeAttributes::Arguments ResizeAttributes::bind(const RawCall& call) {
  static const Signature<kParameterCount> kSignature(
      "resize",
      {"x", "scales", "sizes", "roi", "axes", "mode", "coordinate_transformation_mode",
       "nearest_mode", "cubic_coeff_a", "exclude_outside", "antialias", "extrapolation_value",
       "keep_aspect_ratio_policy", "dtype", "out", "threads", "_declared_shape"},
      1);
  return {kSignature, call};
}

ResizeAttributes::ResizeAttributes(const Arguments& arguments) {
  read(arguments[kScales], scales_);
  read(arguments[kSizes], sizes_);
  read(arguments[kRoi], roi_);
  read(arguments[kAxes], axes_);
  read(arguments[kDeclaredShape], declared_shape_);
  read(arguments[kMode], kModes, mode_);
  read(arguments[kTransformation], kTransformations, transformation_);
  read(arguments[kNearestMode], kNearestModes, nearest_mode_);
  read(arguments[kAspectRatioPolicy], kPolicies, policy_);
  read(arguments[kExcludeOutside], exclude_outside_);
  read(arguments[kAntialias], antialias_);
  read(arguments[kCubicCoeffA], cubic_coeff_a_);
  read(arguments[kExtrapolationValue], extrapolation_value_);
}

ResizeOptions ResizeAttributes::options(ElementType output_type) const {
  return {.scales = scales_.vector(),
          .sizes = sizes_.vector(),
          .axes = axes_.vector(),
          .roi = roi_.vector(),
          .mode = mode_,
          .coordinate_transformation_mode = transformation_,
          .nearest_mode = nearest_mode_,
          .keep_aspect_ratio_policy = policy_,
          .antialias = antialias_,
          .exclude_outside = exclude_outside_,
          .cubic_coeff_a = cubic_coeff_a_,
          .extrapolation_value = static_cast<float>(extrapolation_value_),
          .output_type = output_type,
          .declared_shape = declared_shape_.vector()};
}

PlanKey ResizeAttributes::key(const Array& input, ElementType output_type, const Array* out) const {
  return PlanKey(Operator::resize, &input, output_type, out, scales_, sizes_, roi_, axes_,
                 declared_shape_, mode_, transformation_, nearest_mode_, policy_, exclude_outside_,
                 antialias_, cubic_coeff_a_, extrapolation_value_);
}

}  // namespace halfpixel::binding
