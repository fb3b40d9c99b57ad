#include "operators/resize/spec.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "core/element_type.h"
#include "core/float_environment.h"
#include "core/layout.h"
#include "core/text.h"
#include "halfpixel/error.h"
#include "operators/resize/names.h"

namespace halfpixel {
namespace {

using std::to_string;

// The axis of the tensor that each of the scales or sizes is for.
using NamedAxes = std::vector<std::size_t>;

[[noreturn]] void refuse(const std::string& fault) { throw Error("resize: " + fault); }

std::string item(const char* list, std::size_t index) {
  return list + ("[" + to_string(index) + "]");
}

template <class Enum>
Enum known_value(Enum value, Enum last, const char* name) {
  if (value < Enum{} || value > last) {
    refuse(name + (" has the unknown value " + to_string(static_cast<int>(value))));
  }
  return value;
}

// Attributes that the mode does not use keep the spec's defaults, unread.
void read_attributes(const ResizeOptions& options, ResizeSpec& spec) {
  spec.mode = known_value(options.mode.value(), ResizeMode::lanczos, "mode");
  spec.transformation =
      known_value(options.coordinate_transformation_mode.value(),
                  CoordinateTransformation::tf_crop_and_resize, "coordinate_transformation_mode");
  if (spec.mode == ResizeMode::nearest) {
    spec.nearest_mode =
        known_value(options.nearest_mode.value(), NearestMode::opset10, "nearest_mode");
  } else {
    spec.antialias = options.antialias && spec.mode != ResizeMode::area;
    spec.exclude_outside = options.exclude_outside;
  }
  if (spec.mode == ResizeMode::cubic) {
    if (!std::isfinite(options.cubic_coeff_a)) {
      refuse("cubic_coeff_a is " + number_text(options.cubic_coeff_a) + "; it must be finite (R1)");
    }
    spec.cubic_coeff_a = simplest_fraction(options.cubic_coeff_a);
  }
  if (spec.transformation == CoordinateTransformation::tf_crop_and_resize) {
    spec.extrapolation_value = options.extrapolation_value;
  }
}

void check_types(const ResizeSpec& spec) {
  const TypeFacts from = facts_of(spec.input_type);
  const TypeFacts to = facts_of(spec.output_type);
  if (to.kind == Kind::unknown) {
    throw TypeError("resize: the output has the unknown element type " +
                    to_string(static_cast<int>(spec.output_type)));
  }
  for (const auto& [side, type] : {std::pair{"input", from}, {"output", to}}) {
    if (type.is_small_float() || type.bits < 8) {
      throw TypeError("resize: the " + (side + (" is " + std::string(type.name))) +
                      ", a type that serves quantization only; resize in a wider type");
    }
  }
  const auto is_real = [](const TypeFacts& type) { return type.is_int() || type.is_float(); };
  if (from.kind != to.kind && !(is_real(from) && is_real(to))) {
    throw TypeError("resize: a " + std::string(from.name) + " input cannot give a " +
                    std::string(to.name) +
                    " output; bool and complex types convert to and from no other kind (R6)");
  }
  if (from.kind == Kind::boolean && spec.mode != ResizeMode::nearest) {
    throw TypeError("resize: mode is " + std::string(name_of(spec.mode)) +
                    " but the input is bool, which allows nearest only (R6)");
  }
}

QuantizationSpec read_quantization(const Quantization& given, ElementType type,
                                   const std::string& side) {
  const TypeFacts facts = facts_of(type);
  const std::string name(facts.name);
  if (!facts.is_int() || facts.bits > 32) {
    throw TypeError("resize: the " + side + " is " + name + " but has a scale and a zero point; " +
                    "a quantized tensor must have an integer type of at most 32 bits (R8)");
  }
  if (!std::isfinite(given.scale) || given.scale <= 0) {
    refuse("the " + side + "'s scale is " + number_text(given.scale) +
           "; it must be finite and greater than 0 (R8)");
  }
  if (given.zero_point < facts.lowest() || given.zero_point > facts.highest()) {
    refuse("the " + side + "'s zero point is " + to_string(given.zero_point) + "; for " + name +
           " it must be from " + to_string(facts.lowest()) + " to " + to_string(facts.highest()) +
           " (R8)");
  }
  return {stored_value(given.scale), given.zero_point};
}

NamedAxes read_axes(const std::vector<std::int64_t>& axes, std::size_t rank) {
  NamedAxes named;
  if (axes.empty()) {
    named.resize(rank);
    std::iota(named.begin(), named.end(), std::size_t{0});
    return named;
  }
  named.reserve(axes.size());
  const auto count = static_cast<std::int64_t>(rank);
  for (const std::int64_t axis : axes) {
    if (axis < -count || axis >= count) {
      refuse("axes has " + to_string(axis) + " but the input has " + counted(rank, "axis", "axes") +
             "; each must be from " + to_string(-count) + " to " + to_string(count - 1));
    }
    const auto index = static_cast<std::size_t>(axis < 0 ? axis + count : axis);
    if (std::ranges::find(named, index) != named.end()) {
      refuse("axes " + to_text(axes) + " repeats axis " + to_string(index) +
             "; name each axis once");
    }
    named.push_back(index);
  }
  return named;
}

[[noreturn]] void refuse_count(const char* list, std::size_t given, const char* wanted,
                               const ResizeOptions& options, std::size_t axes) {
  const bool all = options.axes.empty();
  refuse(list + (" has " + counted(given, "value", "values")) +
         (all ? " but the input has " : " but axes names ") + counted(axes, "axis", "axes") +
         "; give " + wanted + " per axis" + (all ? ", or name them with axes=" : ""));
}

// R2. `cause` says what made the length, and is called only to refuse it.
template <class Cause>
std::int64_t checked_length(const BigInt& length, std::size_t axis, Cause cause) {
  if (length > kMaxAxisLength) {
    refuse(cause() + ", which makes axis " + to_string(axis) +
           (msb(length) < 64 ? " " + length.str() + " long" : "'s length overflow 64 bits") +
           "; a length must be at most 2^31 - 1");
  }
  return length.convert_to<std::int64_t>();
}

// Negative where the model declares none.
std::int64_t declared_length(const ResizeOptions& options, std::size_t axis) {
  return options.declared_shape.empty() ? -1 : options.declared_shape[axis];
}

// n·s as the runtimes that work in float32 have it.
double float32_product(std::int64_t length, double scale) {
  return static_cast<float>(length) * static_cast<float>(scale);
}

void read_scales(const ResizeOptions& options, const NamedAxes& named, ResizeSpec& spec) {
  for (std::size_t i = 0; i < named.size(); ++i) {
    const double stored = options.scales[i];
    const auto cause = [&] { return item("scales", i) + " is " + number_text(stored); };
    if (!std::isfinite(stored) || stored <= 0) {
      refuse(cause() + "; a scale must be finite and greater than 0");
    }
    AxisSpec& axis = spec.axes[named[i]];
    const std::int64_t n = axis.input_length;
    if (stored == 1 || n == 0) continue;

    axis.resized = true;
    axis.scale = simplest_fraction(stored);
    const BigInt stored_length = floor_of(stored_value(stored) * n);
    axis.output_length =
        checked_length(std::max(floor_of(axis.scale * n), stored_length), named[i], cause);
    const std::int64_t declared = declared_length(options, named[i]);
    if (declared >= 0 &&
        (declared == stored_length ||
         static_cast<double>(declared) == std::floor(float32_product(n, stored)))) {
      axis.output_length = declared;
    }
    axis.resized_length = axis.output_length;  // R3
  }
}

// m/n, in 64 bits: both are below 2^31, so products of two are exact.
struct Ratio {
  std::int64_t output = 1;
  std::int64_t input = 1;

  bool operator<(const Ratio& other) const { return output * other.input < other.output * input; }
};

Ratio ratio_of_size(const ResizeOptions& options, std::size_t i, const NamedAxes& named,
                    const ResizeSpec& spec) {
  const std::int64_t size = options.sizes[i];
  const std::int64_t n = spec.axes[named[i]].input_length;
  if (size < 0 || size > kMaxAxisLength) {
    refuse(item("sizes", i) + " is " + to_string(size) + "; a length must be from 0 to 2^31 - 1");
  }
  if (n == 0 && size > 0) {
    refuse(item("sizes", i) + " is " + to_string(size) + " but axis " + to_string(named[i]) +
           " of the input is empty; an empty axis can only stay empty (R2)");
  }
  return n == 0 ? Ratio{} : Ratio{size, n};
}

void set_length(AxisSpec& axis, std::int64_t length, Ratio scale) {
  if (axis.input_length == 0 || scale.output == scale.input) return;
  axis.resized = true;
  axis.output_length = length;
  axis.scale = Fraction(scale.output, scale.input);
  axis.resized_length = length;  // R3
}

void read_sizes(const ResizeOptions& options, const NamedAxes& named, ResizeSpec& spec) {
  const AspectRatioPolicy policy = known_value(
      options.keep_aspect_ratio_policy, AspectRatioPolicy::not_smaller, "keep_aspect_ratio_policy");
  if (policy == AspectRatioPolicy::stretch) {
    for (std::size_t i = 0; i < named.size(); ++i) {
      set_length(spec.axes[named[i]], options.sizes[i], ratio_of_size(options, i, named, spec));
    }
    return;
  }

  Ratio scale = ratio_of_size(options, 0, named, spec);
  for (std::size_t i = 1; i < named.size(); ++i) {
    const Ratio ratio = ratio_of_size(options, i, named, spec);
    scale =
        policy == AspectRatioPolicy::not_larger ? std::min(scale, ratio) : std::max(scale, ratio);
  }
  const float rounded_scale = static_cast<float>(scale.output) / static_cast<float>(scale.input);
  const double wide_scale = static_cast<double>(scale.output) / static_cast<double>(scale.input);
  for (const std::size_t index : named) {
    const std::int64_t n = spec.axes[index].input_length;
    // R2: ⌊n·s + ½⌋.
    std::int64_t length =
        checked_length((2 * n * scale.output + scale.input) / (2 * scale.input), index, [&] {
          return "keep_aspect_ratio_policy takes the scale " +
                 to_text(Fraction(scale.output, scale.input)) + " from sizes " +
                 to_text(options.sizes);
        });
    const std::int64_t declared = declared_length(options, index);
    // At a tie, each of these may fall on the other side. ONNX's shape inference takes the last.
    for (const double product :
         {float32_product(n, rounded_scale), static_cast<double>(n) * rounded_scale,
          static_cast<double>(n) * wide_scale}) {
      if (static_cast<double>(declared) == std::round(product)) length = declared;
    }
    set_length(spec.axes[index], length, scale);
  }
}

void read_roi(const ResizeOptions& options, const NamedAxes& named, ResizeSpec& spec) {
  const std::vector<double>& roi = options.roi;
  if (roi.size() != 2 * named.size()) {
    refuse_count("roi", roi.size(), "a start and an end", options, named.size());
  }
  for (std::size_t i = 0; i < roi.size(); ++i) {
    if (!std::isfinite(roi[i])) {
      refuse(item("roi", i) + " is " + number_text(roi[i]) + "; it must be finite (R1)");
    }
  }
  for (std::size_t i = 0; i < named.size(); ++i) {
    const double start = roi[i];
    const double end = roi[named.size() + i];
    if (start == 0 && end == 1) continue;
    AxisSpec& axis = spec.axes[named[i]];
    if (!axis.resized) axis.resized_length = axis.output_length;
    axis.resized = true;
    axis.roi_start = simplest_fraction(start);
    axis.roi_end = simplest_fraction(end);
  }
}

void check_declared_shape(const ResizeOptions& options, const ResizeSpec& spec) {
  for (std::size_t axis = 0; axis < options.declared_shape.size(); ++axis) {
    const std::int64_t declared = options.declared_shape[axis];
    if (declared != -1 && declared != spec.axes[axis].output_length) {
      refuse("the output is declared as " + to_text(options.declared_shape) + " but axis " +
             to_string(axis) + " comes out " + to_string(spec.axes[axis].output_length) +
             " long, and no reading of the " + (options.sizes.empty() ? "scales" : "sizes") +
             " gives " + to_string(declared) + " (R2)");
    }
  }
}

Shape lengths(const std::vector<AxisSpec>& axes, std::int64_t AxisSpec::* length) {
  Shape shape(axes.size());
  std::ranges::transform(axes, shape.begin(), length);
  return shape;
}

}  // namespace

Fraction ResizeSpec::reach(const AxisSpec& axis) const {
  if (mode == ResizeMode::area)
    return {numerator(axis.scale) + denominator(axis.scale), 2 * numerator(axis.scale)};
  const int radius = mode == ResizeMode::lanczos ? lobes : mode == ResizeMode::cubic ? 2 : 1;
  if (!antialias || axis.scale >= 1) return radius;
  return {radius * denominator(axis.scale), numerator(axis.scale)};
}

Shape ResizeSpec::input_shape() const { return lengths(axes, &AxisSpec::input_length); }

Shape ResizeSpec::output_shape() const { return lengths(axes, &AxisSpec::output_length); }

ResizeSpec read_resize_options(const TensorLayout& input, const ResizeOptions& options) {
  const DefaultFloatEnvironment environment;
  checked_element_count(input.type, input.shape, "resize: the input");
  const std::size_t rank = input.shape.size();
  if (rank == 0) refuse("the input is a scalar; it must have at least one axis");

  ResizeSpec spec;
  spec.input_type = input.type;
  spec.output_type = options.output_type.value_or(input.type);
  read_attributes(options, spec);
  check_types(spec);
  if (const auto& given = options.input_quantization) {
    spec.input_quantization = read_quantization(*given, spec.input_type, "input");
  }
  if (const auto& given = options.output_quantization) {
    spec.output_quantization = read_quantization(*given, spec.output_type, "output");
  }

  const bool by_sizes = !options.sizes.empty();
  if (by_sizes == !options.scales.empty()) {
    refuse(by_sizes ? "both scales and sizes are given; give exactly one of them"
                    : "neither scales nor sizes is given; give exactly one of them");
  }
  const NamedAxes named = read_axes(options.axes, rank);
  if (const std::size_t given = options.sizes.size() + options.scales.size();
      given != named.size()) {
    refuse_count(by_sizes ? "sizes" : "scales", given, "one", options, named.size());
  }
  if (!options.declared_shape.empty() && options.declared_shape.size() != rank) {
    refuse("the output is declared as " + to_text(options.declared_shape) + " but the input has " +
           counted(rank, "axis", "axes") + "; the rank cannot change");
  }

  spec.axes.resize(rank);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    spec.axes[axis].input_length = spec.axes[axis].output_length = input.shape[axis];
  }
  (by_sizes ? read_sizes : read_scales)(options, named, spec);
  if (spec.transformation == CoordinateTransformation::tf_crop_and_resize && !options.roi.empty()) {
    read_roi(options, named, spec);
  }
  check_declared_shape(options, spec);
  checked_element_count(spec.output_type, spec.output_shape(), "resize: the output");
  return spec;
}

}  // namespace halfpixel
