#include "operators/resize/conventions/call.h"

#include <algorithm>
#include <cmath>

#include "arithmetic/ratio.h"
#include "core/binary_number.h"
#include "core/layout.h"
#include "core/text.h"
#include "operators/key_values.h"
#include "operators/keys.h"
#include "operators/resize/conventions/evaluator.h"
#include "operators/resize/spec.h"

namespace halfpixel::conventions {
namespace {

TensorLayout checked_with_strides(const TensorLayout& input) {
  constexpr std::string_view kInput = "resize: the input";
  checked_element_count(input.type, input.shape, kInput);
  return with_strides(input, kInput);
}

// The value of the one attribute that is set.
std::string text_of(const AttributeChoices& attribute) {
  return print_choices({.attributes = attribute}).front().value;
}

}  // namespace

ResizeCall::ResizeCall(std::string_view profile, const TensorLayout& layout,
                       const ResizeOptions& given, Fidelity fidelity)
    : input(checked_with_strides(layout)), options(given), profile_(profile), fidelity_(fidelity) {
  for (const AxisSpec& axis : read_resize_options(input, options).axes) {
    shape.push_back(axis.output_length);
    scales.push_back(Ratio::of(axis.scale).nearest());
    cropped.push_back(axis.roi_start != 0 || axis.roi_end != 1);
  }
  if (rank() > 64)
    refuse("an input of " + counted(rank(), "axis", "axes"), "64 is the most", Ground::unmodelled);
}

Shape ResizeCall::output_shape(const Choices& choices) const {
  return read_resize_like(input, options, choices).output_shape();
}

void ResizeCall::refuse(const std::string& what, const std::string& why, Ground ground) const {
  throw Refusal(std::string(profile_), ground, what, why);
}

void ResizeCall::doubt(const std::string& what, const std::string& why, Ground ground) const {
  if (fidelity_ == Fidelity::checked) refuse(what, why, ground);
}

bool ResizeCall::is_integer() const { return facts_of(input.type).is_int(); }

void ResizeCall::require_type(std::initializer_list<ElementType> types,
                              std::string_view kernel) const {
  if (fidelity_ == Fidelity::guessed) return;
  const std::string start = "resize: the profile " + std::string(profile_) + " does not model ";
  const std::string name(facts_of(input.type).name);
  if (std::ranges::count(types, input.type) == 0) {
    Named<int> allowed;
    for (const ElementType type : types) allowed.names.push_back(facts_of(type).name);
    throw TypeError(start + name + (kernel.empty() ? "" : " with ") + std::string(kernel) +
                    "; it takes " + allowed.allowed());
  }
  if (const ElementType output = options.output_type.value_or(input.type); output != input.type) {
    throw TypeError(start + "a " + std::string(facts_of(output).name) + " output from a " + name +
                    " input; the package keeps the type");
  }
}

void ResizeCall::require_transformation(
    std::initializer_list<CoordinateTransformation> allowed) const {
  if (std::ranges::count(allowed, options.coordinate_transformation_mode.value()) != 0) return;
  std::vector<std::string> names;
  for (const auto each : allowed) names.push_back(text_of({.transformation = each}));
  refuse(text_of({.transformation = options.coordinate_transformation_mode}),
         "here coordinate_transformation_mode must be " +
             Named<int>{{names.begin(), names.end()}}.allowed());
}

bool ResizeCall::requantizes() const {
  const auto before = options.input_quantization.value_or(Quantization{});
  const auto after = options.output_quantization.value_or(Quantization{});
  return before.scale != after.scale || before.zero_point != after.zero_point;
}

void ResizeCall::require_one_quantization() const {
  if (requantizes()) {
    refuse("a change of scale or zero point", "the package keeps those of the input");
  }
}

void ResizeCall::require_sizes() const {
  if (options.sizes.empty()) refuse("scales", "the package takes sizes only");
}

void ResizeCall::require_onnx_mode() const {
  if (is_area() || is_lanczos()) {
    refuse("the mode " + text_of({.mode = options.mode}),
           "the package's Resize has no such filter");
  }
}

void ResizeCall::require_whole_extrapolation() const {
  const TypeFacts type = facts_of(input.type);
  const double value = options.extrapolation_value;
  if (fidelity_ == Fidelity::checked && uses(CoordinateTransformation::tf_crop_and_resize) &&
      std::clamp(std::trunc(value), static_cast<double>(type.lowest()),
                 static_cast<double>(type.highest())) != value) {
    refuse("an extrapolation_value of " + number_text(value),
           "it must be a value of " + std::string(type.name), Ground::unmodelled);
  }
}

void ResizeCall::resize_codes(Choices& choices) const {
  require_one_quantization();
  if (is_quantized()) choices.quantizer.zero_point = ZeroPoint::ignored;
}

void ResizeCall::ignore_antialias_and_policy(Choices& choices) const {
  if (options.antialias && !is_nearest()) choices.attributes.antialias = false;
  if (options.keep_aspect_ratio_policy != AspectRatioPolicy::stretch && !options.sizes.empty()) {
    choices.attributes.aspect_policy = AspectRatioPolicy::stretch;
  }
}

ScaleReading ResizeCall::scale_or_sizes() const {
  const bool keeps_aspect = options.keep_aspect_ratio_policy != AspectRatioPolicy::stretch;
  return keeps_aspect && !options.sizes.empty() ? ScaleReading::from_sizes : ScaleReading::stored;
}

void ResizeCall::fix_filter(Choices& choices, bool antialias, double cubic_coeff_a) const {
  if (options.antialias && !antialias) refuse("antialias", "the package has none");
  if (options.exclude_outside && !antialias) {
    refuse("exclude_outside without antialias", "the package repeats the edge sample");
  }
  if (antialias && !options.antialias) {
    if (options.antialias.is_stated()) {
      refuse("a filter without antialias", "the package always antialiases");
    }
    choices.attributes.antialias = true;
  }
  if (antialias && !options.exclude_outside) {
    if (options.exclude_outside.is_stated()) {
      refuse("antialias without exclude_outside", "the package drops the samples beyond the edge");
    }
    choices.attributes.exclude_outside = true;
  }
  if (!is_cubic() || options.cubic_coeff_a == cubic_coeff_a) return;
  if (options.cubic_coeff_a.is_stated()) {
    refuse("a cubic_coeff_a of " + number_text(options.cubic_coeff_a),
           "here the package has " + number_text(cubic_coeff_a));
  }
  choices.attributes.cubic_coeff_a = cubic_coeff_a;
}

void ResizeCall::fix_nearest(Choices& choices) const {
  const NearestMode own = uses(CoordinateTransformation::asymmetric)
                              ? NearestMode::floor
                              : NearestMode::round_prefer_ceil;
  if (options.nearest_mode == own) return;
  if (options.nearest_mode.is_stated()) {
    doubt("nearest_mode " + text_of({.nearest_mode = options.nearest_mode}) + " with " +
              text_of({.transformation = options.coordinate_transformation_mode}),
          "there the package has " + text_of({.nearest_mode = own}));
  }
  choices.attributes.nearest_mode = own;
}

ResizeCall::Plane ResizeCall::plane() const {
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    const auto named = [&](std::int64_t each) { return (each + rank()) % rank() == axis; };
    const bool given = options.axes.size() == 2 && std::ranges::any_of(options.axes, named);
    if (given || scales[axis] != 1) axes.push_back(axis);
  }
  if (rank() < 2 || axes.size() > 2) {
    refuse(
        rank() < 2 ? "an input of one axis" : "a change of " + counted(axes.size(), "axis", "axes"),
        "the package resizes a height and a width");
  }
  if (axes.size() == 2) return {axes[0], axes[1]};
  // The first of HWC, NHWC and NCHW that has the one axis in its plane.
  const std::size_t usual = rank() > 3 ? rank() - 3 : 0;
  const std::size_t only = axes.empty() ? usual : axes[0];
  const std::size_t height = only > usual ? only - 1 : only;
  return {height, height + 1};
}

std::uint64_t ResizeCall::axes_from(std::size_t first) const {
  return low_ones(static_cast<int>(rank())) & ~low_ones(static_cast<int>(first));
}

}  // namespace halfpixel::conventions
