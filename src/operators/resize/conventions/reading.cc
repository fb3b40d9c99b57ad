// The attribute and geometry choices: all that changes how the options are read.
#include <algorithm>
#include <cmath>
#include <string>

#include "arithmetic/floating.h"
#include "arithmetic/ratio.h"
#include "core/layout.h"
#include "operators/resize/conventions/evaluator.h"
#include "operators/resize/spec.h"

namespace halfpixel::conventions {
namespace {

double length_from_scale(const AxisSpec& axis, const Fraction& simplest, double stored,
                         OutputLength choice) {
  const auto n = static_cast<double>(axis.input_length);
  const auto floor_times = [&](const Fraction& scale) {
    return floor_of(scale * axis.input_length).convert_to<double>();
  };
  const Floating narrow(stored, Precision::float32);
  switch (choice) {
    case OutputLength::larger: break;
    case OutputLength::simplest: return floor_times(simplest);
    case OutputLength::stored: return floor_times(stored_value(stored));
    case OutputLength::float32_product: return std::floor((n * narrow).value());
    case OutputLength::float64_product: return std::floor(n * Ratio::of(axis.scale).nearest());
    case OutputLength::nudged: return std::floor((n * (narrow + 1e-6)).value());
    case OutputLength::rounded: return round_whole(n * stored, Rounding::half_even);
    case OutputLength::cropped: return floor_times(simplest * abs(axis.roi_end - axis.roi_start));
  }
  return static_cast<double>(axis.output_length);
}

void set_length(AxisSpec& axis, double length) {
  if (!(length <= static_cast<double>(kMaxAxisLength))) {
    throw Error("resize: the convention's output_length makes an axis longer than 2^31 - 1");
  }
  axis.output_length = static_cast<std::int64_t>(length);
}

// A length of 1 has a step of 0. This scale is so large that no float64 coordinate tells them
// apart.
Fraction scale_between_corners(const AxisSpec& axis) {
  if (axis.input_length < 2 || axis.output_length < 2) return std::int64_t{1} << 60;
  return {axis.output_length - 1, axis.input_length - 1};
}

// `i` is the axis's place in the options' lists.
void reread_axis(const ResizeOptions& options, std::size_t i, const GeometryChoices& geometry,
                 AxisSpec& axis) {
  const bool stored = geometry.scale == ScaleReading::stored;
  if (stored && (axis.roi_start != 0 || axis.roi_end != 1)) {
    axis.roi_start = stored_value(options.roi[i]);
    axis.roi_end = stored_value(options.roi[options.roi.size() / 2 + i]);
  }
  if (axis.scale == 1 && geometry.output_length != OutputLength::cropped) return;
  if (!options.scales.empty()) {
    const Fraction simplest = axis.scale;
    if (stored) axis.scale = stored_value(options.scales[i]);
    set_length(axis, length_from_scale(axis, simplest, options.scales[i], geometry.output_length));
  } else if (options.keep_aspect_ratio_policy != AspectRatioPolicy::stretch &&
             geometry.output_length == OutputLength::float32_product) {
    const Floating scale(Ratio::of(axis.scale).nearest(Precision::float32), Precision::float32);
    set_length(axis, std::round((static_cast<double>(axis.input_length) * scale).value()));
  }
  if (geometry.scale == ScaleReading::from_sizes) {
    axis.scale = Fraction(axis.output_length, axis.input_length);
    axis.resized = axis.scale != 1 || axis.roi_start != 0 || axis.roi_end != 1;
  }
  if (geometry.scale == ScaleReading::from_corners) axis.scale = scale_between_corners(axis);
  axis.resized_length = axis.output_length;
  if (!geometry.integer_length && !options.scales.empty() &&
      geometry.scale < ScaleReading::from_sizes) {
    axis.resized_length = std::max(axis.resized_length, axis.scale * axis.input_length);
  }
}

void choose_passes(const GeometryChoices& geometry, ResizeSpec& spec) {
  const SameShape shortcut = geometry.same_shape;
  const bool copies_all =
      shortcut != SameShape::resample && spec.input_shape() == spec.output_shape();
  for (std::size_t index = 0; index < spec.axes.size(); ++index) {
    AxisSpec& axis = spec.axes[index];
    const std::int64_t n = axis.input_length;
    if (shortcut == SameShape::copy_or_double && axis.output_length == 2 * n && n != 0) {
      axis.scale = 2;
      axis.resized_length = 2 * n;
    }
    const bool by_axis = shortcut == SameShape::copy_axis || shortcut == SameShape::copy_or_double;
    if (copies_all || (by_axis && axis.output_length == n) ||
        (shortcut == SameShape::copy_unit_scale && axis.scale == 1)) {
      axis = {.input_length = n, .output_length = n};
    }
    const bool forced = index < 64 && ((geometry.always_resampled >> index) & 1) != 0;
    if (forced && !copies_all && !axis.resized) {
      axis.resized = true;
      axis.resized_length = n;
    }
  }
}

// It keeps its lengths, but steps through its input as the other does.
void borrow_ratio(const AxisSpec& other, AxisSpec& axis) {
  axis.resized = true;
  axis.scale = other.scale;
  const Fraction other_length = other.resized ? other.resized_length : other.input_length;
  axis.resized_length = axis.output_length;
  if (other.input_length > 1 && axis.input_length > 1 && other_length > 1) {
    axis.resized_length =
        1 + (other_length - 1) * (axis.input_length - 1) / (other.input_length - 1);
  }
}

void swap_ratios(const FaultChoices& faults, ResizeSpec& spec) {
  if (!faults.borrowed_ratio) return;
  AxisSpec& first = spec.axes.at(faults.borrowed_ratio->first);
  AxisSpec& second = spec.axes.at(faults.borrowed_ratio->second);
  const AxisSpec own = first;
  borrow_ratio(second, first);
  if (faults.borrows_both) borrow_ratio(own, second);
}

}  // namespace

ResizeOptions with_attributes(ResizeOptions options, const AttributeChoices& chosen) {
  const auto replace = [](auto& attribute, const auto& choice) {
    if (choice) attribute = *choice;
  };
  replace(options.mode, chosen.mode);
  replace(options.coordinate_transformation_mode, chosen.transformation);
  replace(options.nearest_mode, chosen.nearest_mode);
  replace(options.antialias, chosen.antialias);
  replace(options.exclude_outside, chosen.exclude_outside);
  replace(options.cubic_coeff_a, chosen.cubic_coeff_a);
  if (chosen.aspect_policy && chosen.aspect_policy != options.keep_aspect_ratio_policy) {
    options.keep_aspect_ratio_policy = *chosen.aspect_policy;
    options.declared_shape.clear();
  }
  return options;
}

ResizeSpec read_resize_like(const TensorLayout& input, const ResizeOptions& options,
                            const Choices& choices) {
  const ResizeOptions used = with_attributes(options, choices.attributes);
  ResizeSpec spec = read_resize_options(input, used);
  if (choices.quantizer.zero_point == ZeroPoint::ignored) {
    spec.input_quantization.zero_point = spec.output_quantization.zero_point = 0;
  }
  const GeometryChoices& geometry = choices.geometry;
  if (geometry == GeometryChoices{} && !choices.faults.borrowed_ratio) return spec;

  spec.lobes = geometry.lobes;
  if (geometry.scale == ScaleReading::stored && spec.mode == ResizeMode::cubic) {
    spec.cubic_coeff_a = stored_value(used.cubic_coeff_a);
  }
  const auto rank = static_cast<std::int64_t>(spec.axes.size());
  for (std::size_t i = 0; i < options.scales.size() + options.sizes.size(); ++i) {
    const std::size_t axis = options.axes.empty() ? i : (options.axes[i] + rank) % rank;
    reread_axis(used, i, geometry, spec.axes[axis]);
  }
  choose_passes(geometry, spec);
  swap_ratios(choices.faults, spec);
  checked_element_count(spec.output_type, spec.output_shape(), "resize: the output");
  return spec;
}

}  // namespace halfpixel::conventions
