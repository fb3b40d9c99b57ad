// What a Resize puts to the test.
#include <algorithm>

#include "operators/resize/cases/axis_traits.h"
#include "operators/resize/cases/cases.h"
#include "operators/resize/names.h"
#include "operators/resize/operators.h"

namespace halfpixel::cases {
namespace {

constexpr std::int64_t kLongAxis = 256;

Names layouts_of(const std::vector<AxisTraits>& axes) {
  Names layouts;
  for (const std::string_view layout : kLayouts) {
    const auto fits = [](char role, const AxisTraits& axis) {
      return !axis.resized || (role != 'n' && role != 'c');
    };
    add_if(std::ranges::equal(layout, axes, fits), layouts, layout);
  }
  add_if(layouts.empty(), layouts, kOtherLayout);
  return layouts;
}

// Upsample and the quantized unit get too few cases to be split so finely.
void add_resize_features(const Operation& node, const ResizeOptions& options,
                         const std::vector<AxisTraits>& axes, Traits& traits) {
  const auto any = [&](auto trait) { return std::ranges::any_of(axes, trait); };
  const bool copies = options.mode == ResizeMode::nearest;
  traits.add_feature("layout", traits.layouts.front());
  if (node.opset < 11) {
    traits.add_feature("opset 10");
  } else {
    traits.add_feature("coordinates",
                       halfpixel::name_of(options.coordinate_transformation_mode.value()));
    traits.add_feature_if(copies, "nearest_mode", halfpixel::name_of(options.nearest_mode.value()));
  }
  traits.add_feature_if(!copies && options.antialias, "antialias");
  traits.add_feature_if(!copies && options.exclude_outside, "exclude_outside");
  traits.add_feature_if(options.mode == ResizeMode::cubic &&
                            options.cubic_coeff_a.value() != ResizeOptions{}.cubic_coeff_a.value(),
                        "cubic_coeff_a");
  traits.add_feature_if(!options.axes.empty(), "axes");
  traits.add_feature_if(options.keep_aspect_ratio_policy != AspectRatioPolicy::stretch,
                        "keep_aspect_ratio_policy");
  traits.add_feature(options.sizes.empty() ? "scales" : "sizes");
  traits.add_feature_if(!options.scales.empty() && any(&AxisTraits::fractional_length),
                        "scales with a fractional length");
  traits.add_feature_if(any(&AxisTraits::doubtful_length), "doubtful output length");
  traits.add_feature_if(any(&AxisTraits::on_tie), "coordinates on ties");
  traits.add_feature_if(
      any([](const AxisTraits& axis) { return axis.resized && axis.shorter == 1; }), "length 1");
  traits.add_feature_if(
      any([](const AxisTraits& axis) { return axis.resized && axis.longer > kLongAxis; }),
      "long axis");
  traits.add_feature_if(any([](const AxisTraits& axis) { return axis.shorter == 0; }),
                        "empty tensor");
  traits.add_feature_if(has_non_finite(node.data()), "non-finite values");
  traits.add_feature_if(node.delivery == Delivery::constant_node, "parameters from Constant nodes");
  traits.add_feature_if(node.delivery == Delivery::graph_input, "parameters as graph inputs");
}

}  // namespace

void describe_resize(const Operation& node, Traits& traits) {
  const TypeFacts output = facts_of(output_layout(node).type);
  using enum CoordinateTransformation;
  const ResizeOptions options = resize_options(node);
  const std::vector<AxisTraits> axes = axis_traits(node.data().layout(), options);
  const auto any = [&](auto trait) { return std::ranges::any_of(axes, trait); };
  const bool copies = options.mode == ResizeMode::nearest;
  const bool quantized = options.output_quantization.has_value();
  const auto transformation = options.coordinate_transformation_mode;

  traits.mode = halfpixel::name_of(options.mode.value());
  traits.layouts = layouts_of(axes);
  traits.types = {node.is_text ? "string" : type_name(node.data())};
  add_if(quantized, traits.types, output.name);
  traits.add_feature("mode", traits.mode);
  traits.add_feature("type", traits.types.front());
  if (traits.operator_name == "Resize") add_resize_features(node, options, axes, traits);

  const bool by_scales = !options.scales.empty();
  add_if(by_scales || transformation == tf_crop_and_resize || options.mode == ResizeMode::cubic,
         traits.rules, "R1");
  add_if(by_scales || options.keep_aspect_ratio_policy != AspectRatioPolicy::stretch ||
             any([](const AxisTraits& axis) { return axis.shorter == 0; }),
         traits.rules, "R2");
  traits.rules.insert(traits.rules.end(), {"R3", copies ? "R4" : "R5"});
  add_if(!copies, traits.rules, "R6");
  add_if(!copies && has_non_finite(node.data()), traits.rules, "R7");
  add_if(quantized, traits.rules, "R8");

  const auto& [from, to] = std::tie(options.input_quantization, options.output_quantization);
  const bool rescales = to && (!from || from->scale != to->scale);
  add_if(any(&AxisTraits::doubtful_length), traits.left_open, "output-length");
  add_if(by_scales && (transformation == align_corners || transformation == tf_crop_and_resize) &&
             any([](const AxisTraits& axis) { return axis.fractional_length && axis.shorter > 0; }),
         traits.left_open, "resized-length");
  add_if(any([](const AxisTraits& axis) { return axis.on_tie && !axis.exact_in_floats; }),
         traits.left_open, "coordinate-ties");
  add_if(output.is_int() && (rescales || (!copies && any(&AxisTraits::resized))), traits.left_open,
         "integer-rounding");
}

}  // namespace halfpixel::cases
