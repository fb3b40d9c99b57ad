#include "resize_node.h"

#include <initializer_list>
#include <string>
#include <string_view>

namespace halfpixel::plugin {
namespace {

// Upsample and Resize-10 have only a mode and scales.
bool is_legacy(const Attributes& attributes) { return attributes.version() < 11; }

// `names` are in the enumeration's order, which starts with ONNX's default.
template <class Enum>
Enum named(const Attributes& attributes, const char* attribute,
           std::initializer_list<std::string_view> names) {
  const std::string given = attributes.text(attribute, std::string(*names.begin()));
  std::string choices;
  int value = 0;
  for (const std::string_view name : names) {
    if (name == given) return static_cast<Enum>(value);
    choices += (value++ == 0 ? "" : ", ") + std::string(name);
  }
  throw Error("resize: " + (attribute + (" is '" + given)) + "'; choose from " + choices);
}

}  // namespace

ResizeInputs resize_inputs(const Attributes& attributes) {
  if (is_legacy(attributes)) return {.scales = 1};
  return {.roi = 1, .scales = 2, .sizes = 3};
}

ResizeOptions resize_attributes(const Attributes& attributes) {
  ResizeOptions options;
  if (is_legacy(attributes)) {  // R3
    options.mode = named<ResizeMode>(attributes, "mode", {"nearest", "linear"});
    options.coordinate_transformation_mode = CoordinateTransformation::asymmetric;
    options.nearest_mode = NearestMode::opset10;
    const std::vector<float> scales = attributes.list<float>("scales");  // Upsample-7
    options.scales.assign(scales.begin(), scales.end());
    return options;
  }
  options.mode = named<ResizeMode>(attributes, "mode", {"nearest", "linear", "cubic"});
  options.coordinate_transformation_mode = named<CoordinateTransformation>(
      attributes, "coordinate_transformation_mode",
      {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "asymmetric",
       "tf_half_pixel_for_nn", "align_corners", "tf_crop_and_resize"});
  if (options.mode == ResizeMode::nearest) {
    options.nearest_mode = named<NearestMode>(
        attributes, "nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
  }
  options.keep_aspect_ratio_policy = named<AspectRatioPolicy>(
      attributes, "keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  options.axes = attributes.list<std::int64_t>("axes");
  options.antialias = attributes.integer("antialias", 0) != 0;
  options.exclude_outside = attributes.integer("exclude_outside", 0) != 0;
  options.cubic_coeff_a = attributes.real("cubic_coeff_a", -0.75F);
  options.extrapolation_value = attributes.real("extrapolation_value", 0);
  return options;
}

}  // namespace halfpixel::plugin
