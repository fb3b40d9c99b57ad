#include "resize_arguments.h"

#include <array>
#include <string>
#include <string_view>

#include "core/element_type.h"
#include "dtypes.h"
#include "operators/profiles.h"
#include "operators/resize/names.h"
#include "parameters.h"
#include "running.h"

namespace halfpixel::binding {
namespace {

nb::object only_value(nb::handle ndarray, const Argument& argument) {
  if (const npy_intp count = PyArray_SIZE(as_array(ndarray)); count != 1) {
    argument.fail("has " + std::to_string(count) + " values, but R8 is per tensor; give one");
  }
  return checked(PyArray_GETITEM(as_array(ndarray), PyArray_BYTES(as_array(ndarray))));
}

// `names` is for an enumeration.
template <class T, class... Names>
void state(const Argument& argument, Defaulted<T>& attribute, const Names&... names) {
  if (argument.absent()) return;
  T value{};
  read(argument, names..., value);
  attribute = value;
}

template <class... T>
std::int64_t stated_bits(const Defaulted<T>&... attributes) {
  std::int64_t bits = 0;
  ((bits = (2 * bits) + std::int64_t{attributes.is_stated()}), ...);
  return bits;
}

// One side of R8. `tensor` names what it describes, which has this type.
std::optional<Quantization> read_quantization(const Argument& scale, const ZeroPoint& zero_point,
                                              const char* tensor, ElementType type) {
  const Argument& offset = zero_point.argument();
  if (scale.absent()) {
    if (!offset.absent()) offset.fail(std::string("needs ") + scale.name + " too (R8)");
    return std::nullopt;
  }
  if (!facts_of(type).is_int()) {
    scale.fail_type(std::string("describes integers, but ") + tensor + " has type " +
                    name_of(type) + " (R8)");
  }
  Quantization result;
  result.scale = to_real({scale.function, scale.name, only_value(real_parameter(scale), scale)});
  if (offset.absent()) return result;
  if (const auto own = zero_point.own_type(); own && *own != type) {
    offset.fail_type("has type " + name_of(*own) + ", but " + tensor + " has type " +
                     name_of(type) + " (R8)");
  }
  result.zero_point =
      to_integer({offset.function, offset.name, only_value(zero_point.ndarray(type), offset)});
  return result;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): empty vectors allocate nothing.
const ResizeOptions ResizeAttributes::kDefaults{};

ResizeAttributes::Arguments ResizeAttributes::bind(const RawCall& call) {
  static const Signature<kParameterCount> kSignature("resize",
                                                     {"x",
                                                      "scales",
                                                      "sizes",
                                                      "roi",
                                                      "axes",
                                                      "mode",
                                                      "coordinate_transformation_mode",
                                                      "nearest_mode",
                                                      "cubic_coeff_a",
                                                      "exclude_outside",
                                                      "antialias",
                                                      "extrapolation_value",
                                                      "keep_aspect_ratio_policy",
                                                      "x_scale",
                                                      "x_zero_point",
                                                      "y_scale",
                                                      "y_zero_point",
                                                      "dtype",
                                                      "out",
                                                      "threads",
                                                      "like"},
                                                     1, 1);
  return {kSignature, call};
}

ResizeAttributes::ResizeAttributes(const Arguments& arguments) : like_(to_like(arguments[kLike])) {
  read(arguments[kScales], scales_);
  read(arguments[kSizes], sizes_);
  read(arguments[kRoi], roi_);
  read(arguments[kAxes], axes_);
  state(arguments[kMode], mode_, kModes);
  state(arguments[kTransformation], transformation_, kTransformations);
  state(arguments[kNearestMode], nearest_mode_, kNearestModes);
  read(arguments[kAspectRatioPolicy], kPolicies, policy_);
  state(arguments[kExcludeOutside], exclude_outside_);
  state(arguments[kAntialias], antialias_);
  state(arguments[kCubicCoeffA], cubic_coeff_a_);
  read(arguments[kExtrapolationValue], extrapolation_value_);
}

Destination ResizeAttributes::read_types(const Arguments& arguments, ElementType input_type) {
  const ZeroPoint y_zero_point(arguments[kYZeroPoint]);
  Destination destination(arguments[kOut], to_element_type(arguments[kDtype]), "dtype");
  const bool quantizes_floats = !arguments[kYScale].absent() && !facts_of(input_type).is_int();
  output_type_ = destination.type().value_or(
      y_zero_point.own_type().value_or(quantizes_floats ? ElementType::uint8 : input_type));
  input_quantization_ =
      read_quantization(arguments[kXScale], ZeroPoint(arguments[kXZeroPoint]), "x", input_type);
  output_quantization_ =
      read_quantization(arguments[kYScale], y_zero_point, "the result", output_type_);
  if (!output_quantization_ && facts_of(output_type_).is_int()) {
    output_quantization_ = input_quantization_;
  }
  return destination;
}

ResizeMode ResizeAttributes::mode() const {
  if (!like_.convention) return mode_;
  return like_.convention->definition()
      .choices.in(conventions::Scope::resize)
      .attributes.mode.value_or(mode_);
}

ResizeOptions ResizeAttributes::options() const {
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
          .output_type = output_type_,
          .input_quantization = input_quantization_,
          .output_quantization = output_quantization_,
          .like = like_.convention};
}

PlanKey ResizeAttributes::key(const Array& input, const Array* out) const {
  const Quantization x = input_quantization_.value_or(Quantization{});
  const Quantization y = output_quantization_.value_or(Quantization{});
  const std::int64_t stated = stated_bits(mode_, transformation_, nearest_mode_, exclude_outside_,
                                          antialias_, cubic_coeff_a_);
  return PlanKey(typeid(ResizeAttributes), &input, output_type_, out, scales_, sizes_, roi_, axes_,
                 stated, mode_.value(), transformation_.value(), nearest_mode_.value(), policy_,
                 exclude_outside_.value(), antialias_.value(), cubic_coeff_a_.value(),
                 extrapolation_value_, input_quantization_.has_value(), x.scale, x.zero_point,
                 output_quantization_.has_value(), y.scale, y.zero_point, like_.number);
}

ResizeCall::ResizeCall(const ResizeAttributes::Arguments& arguments)
    : x(arguments[ResizeAttributes::kX], Access::read),
      execution(to_execution(arguments[ResizeAttributes::kThreads])) {
  ResizeAttributes attributes(arguments);
  attributes.read_types(arguments, x.type());
  options = attributes.options();
}

}  // namespace halfpixel::binding
