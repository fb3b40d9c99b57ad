#include "diagnose/wording.h"

#include <array>
#include <charconv>
#include <initializer_list>
#include <numeric>

#include "conventions/rounding.h"
#include "core/layout.h"
#include "core/resize_names.h"
#include "core/text.h"

namespace halfpixel::diagnose {
namespace {

using conventions::Choices;
using conventions::Precision;
using conventions::Rounding;
using std::to_string;

// The words are in the order of the enumeration.
template <class Enum>
std::string word(Enum value, std::initializer_list<const char*> words) {
  const auto index = static_cast<std::size_t>(value);
  return index < words.size() ? std::data(words)[index] : "another way";
}

std::string text_of(Precision precision) {
  return word(precision, {"exact arithmetic", "float16", "bfloat16", "float32", "float64"});
}

std::string text_of(Rounding rounding) {
  return word(rounding,
              {"with ties to even", "with ties up", "with ties down", "with ties away from zero",
               "with ties toward zero", "down", "up", "toward zero"});
}

std::string text_of(CoordinateTransformation transformation) {
  return std::string(kTransformations.at(static_cast<std::size_t>(transformation)));
}

std::string text_of(ResizeMode mode) {
  return std::string(kModes.at(static_cast<std::size_t>(mode)));
}
std::string text_of(NearestMode mode) { return std::string(name_of(mode)); }
std::string text_of(bool flag) { return flag ? "1" : "0"; }
std::string text_of(double value) { return number_text(value); }
std::string text_of(std::int64_t value) { return to_string(value); }
std::string text_of(const Shape& values) { return to_text(values); }

std::string text_of(AspectRatioPolicy policy) {
  return std::string(kPolicies.at(static_cast<std::size_t>(policy)));
}

std::string bits_text(const std::optional<int>& bits) {
  return counted(bits.value_or(0), "fraction bit", "fraction bits");
}

template <class Value>
Cause attribute(const char* name, const char* rule, const std::optional<Value>& used,
                const Value& given) {
  const std::string value = text_of(used.value_or(given));
  return {.rule = rule,
          .sentence = "The output is right for " + (name + ("=" + value)) +
                      ", where the model says " + text_of(given) + ".",
          .attribute = name,
          .value = value};
}

Cause describe_axes(AxesReading reading, const Call& call) {
  Shape used = call.options.axes;
  std::erase_if(used, [](std::int64_t axis) { return axis < 0; });
  if (reading != AxesReading::spatial) {
    return attribute("axes", "R2", std::optional(used), call.options.axes);
  }
  used.resize(call.geometry.axes.size() - 2);
  std::iota(used.begin(), used.end(), 2);
  return {.rule = "R2",
          .sentence = "It resized only the axes " + text_of(used) +
                      ", as if the first two were always the batch and the channels.",
          .attribute = "axes",
          .value = text_of(used)};
}

Cause describe_attribute(const Variant& variant, const Call& call) {
  const Hypothesis& change = variant.change;
  const conventions::AttributeChoices& used = change.choices.attributes;
  const ResizeOptions& given = call.options;
  switch (variant.slot) {
    case Slot::nearest_mode:
      return attribute("nearest_mode", "R4", used.nearest_mode, given.nearest_mode.value());
    case Slot::transformation:
      return attribute("coordinate_transformation_mode", "R3", used.transformation,
                       given.coordinate_transformation_mode.value());
    case Slot::antialias:
      return attribute("antialias", "R5", used.antialias, given.antialias.value());
    case Slot::exclude_outside:
      return attribute("exclude_outside", "R5", used.exclude_outside,
                       given.exclude_outside.value());
    case Slot::cubic_coeff_a:
      return attribute("cubic_coeff_a", "R5", used.cubic_coeff_a, given.cubic_coeff_a.value());
    case Slot::mode: return attribute("mode", "R5", change.mode, given.mode.value());
    case Slot::policy:
      return attribute("keep_aspect_ratio_policy", "R2", used.aspect_policy,
                       given.keep_aspect_ratio_policy);
    case Slot::extrapolation:
      return attribute<double>("extrapolation_value", "R3", 0, given.extrapolation_value);
    case Slot::axes: return describe_axes(change.axes, call);
    case Slot::levels: return attribute("levels", "Q6", change.levels, call.levels);
    case Slot::axis: return attribute("axis", "", change.axis, call.axis);
    default: return attribute("saturate", "Q3", change.saturate, call.saturate);
  }
}

Cause because(const char* rule, std::string sentence) {
  return {.rule = rule, .sentence = std::move(sentence)};
}

std::string ratio_sentence(const Call& call) {
  for (std::size_t axis = call.scales.size(); axis-- > 0;) {
    const AxisGeometry& line = call.geometry.axes[axis];
    if (line.scale_is_ratio) continue;
    const std::int64_t common = std::gcd(line.output_length, line.input_length);
    const std::string below = "/" + to_string(line.input_length / common);
    return "It used " + to_string(line.output_length / common) + (below == "/1" ? "" : below) +
           ", the ratio of the sizes, where the model says " + call.scales[axis] + ".";
  }
  return "It used the ratio of the sizes for the scale.";
}

std::string coordinate_sentence(const Hypothesis& change) {
  if (change.free_ties) {
    return "It computed coordinates in floating point, and some that lie on a tie fell the other "
           "way.";
  }
  const conventions::CoordinateChoices& coordinates = change.choices.coordinates;
  std::string sentence = "It computed coordinates in " + text_of(coordinates.precision);
  if (coordinates.precision != Precision::exact) {
    sentence +=
        word(coordinates.formula,
             {", dividing by the scale", ", dividing by the scale", ", multiplying by the step",
              ", in a fused multiply-add", ", multiplying by the reciprocal of the scale",
              ", as an offset plus a multiple of the step", ", adding up the steps"});
  }
  if (coordinates.stored_as != Precision::exact) {
    sentence += ", and kept them in " + text_of(coordinates.stored_as);
  }
  if (coordinates.nearest_tolerance != 0) {
    sentence += ", with a tolerance of " + number_text(coordinates.nearest_tolerance);
  }
  return sentence + ".";
}

std::string precision_sentence(const Choices& choices, const Call& call) {
  const Precision quantizer = choices.quantizer.precision.value_or(Precision::exact);
  if (choices.quantizer.fused_dequantize) return "It computed fma(x, scale, -(zero point*scale)).";
  if (const Precision kept = choices.quantizer.reals_stored_as; kept != Precision::exact) {
    return (call.kind == Operator::dequantize ? "Its result passed through "
                                              : "Its input passed through ") +
           text_of(kept) + ".";
  }
  if (const Precision kept = choices.quantizer.quotient_stored_as; kept != Precision::exact) {
    return "Its quotient passed through " + text_of(kept) + ".";
  }
  if (!call.is_resize()) {
    return (call.kind == Operator::dequantize ? "It multiplied in " : "It divided in ") +
           text_of(quantizer) + ".";
  }
  const Precision sums = choices.sums.precision;
  const Precision weights = choices.weights.precision;
  std::string sentence = sums == weights ? "It computed weights and sums in " + text_of(sums)
                                         : "It computed weights in " + text_of(weights) +
                                               " and sums in " + text_of(sums);
  if (choices.sums.dequantize_first) sentence += ", between a dequantize and a quantize";
  return sentence + ".";
}

std::string between_sentence(const conventions::SumChoices& sums, const Call& call) {
  std::string kept = text_of(sums.between_precision);
  if (sums.between_bits && call.input.is_int()) {
    kept = sums.between_bits == 0 ? "whole numbers" : bits_text(sums.between_bits);
    kept += ", " + text_of(sums.between_rounding);
  } else if (sums.between_bits) {
    kept = call.input.name;
  }
  return "It resized the " + word(sums.order, {"last", "first"}) + " axis first, and rounded " +
         (sums.between_saturates ? "and saturated " : "") + "between the passes to " + kept + ".";
}

Cause describe_arithmetic(const Variant& variant, const Call& call, const char* last_rule) {
  const Choices& choices = variant.change.choices;
  const conventions::CoordinateChoices& coordinates = choices.coordinates;
  switch (variant.slot) {
    case Slot::float_coordinate: return because("R3", coordinate_sentence(variant.change));
    case Slot::step:
      return because("R3", "It stepped through the input with " + bits_text(coordinates.step_bits) +
                               " in the step, rounded " + text_of(coordinates.step_rounding) + ".");
    case Slot::phase:
      return because("R3", "It rounded coordinates to " + bits_text(coordinates.phase_bits) + ", " +
                               text_of(coordinates.phase_rounding) + ".");
    case Slot::precision:
      return because(call.kind == Operator::quantize ? "Q1" : last_rule,
                     precision_sentence(choices, call));
    case Slot::weight_bits:
      return because("R5", "It rounded the weights to " +
                               ((choices.weights.word_bits ? "at most " : "") +
                                bits_text(choices.weights.bits)) +
                               ", " + text_of(choices.weights.rounding) +
                               word(choices.weights.sum, {".", "; the first takes what is left.",
                                                          "; the largest takes what is left."}));
    case Slot::between: return because("R6", between_sentence(choices.sums, call));
    default:
      if (choices.output.plus_half && !truncates(choices.output)) {
        return because(
            last_rule,
            "It took floor(v + 0.5f), so ties go up, and so can what is just below one.");
      }
      if (choices.output.plus_half) {
        return because(last_rule,
                       "It added 1/2 and truncated, as (int)(v + 0.5f) does, so negative values "
                       "come out too high.");
      }
      return because(last_rule, "It rounded " + text_of(choices.output.rounding) +
                                    (is_truncation(choices.output.rounding) ? ", not to nearest."
                                                                            : ", not to even."));
  }
}

std::string range_sentence(conventions::Range range, const TypeFacts& type) {
  const conventions::Limits limits = conventions::limits_of(type, range);
  const auto text = [](Int128 value) {
    return value < 0 ? to_string(static_cast<std::int64_t>(value))
                     : to_string(static_cast<std::uint64_t>(value));
  };
  return "It saturated to " + text(limits.low) + ".." + text(limits.high) +
         ", not to the range of " + std::string(type.name) + ".";
}

Cause describe_formula(const Variant& variant, const Call& call, const char* last_rule) {
  const Choices& choices = variant.change.choices;
  const DynamicLapses& dynamic = variant.change.dynamic;
  const char* const quantizer_rule = call.is_resize() ? "R8" : last_rule;
  switch (variant.slot) {
    case Slot::output_length:
      return because("R2",
                     "It took the output's length from " +
                         word(choices.geometry.output_length,
                              {"R2", "the scale as a simple fraction", "the scale's stored value",
                               "a float32 product", "a float64 product", "the scale plus 1e-6",
                               "the product rounded to nearest"}) +
                         ".");
    case Slot::fractional_length:
      return because("R3",
                     "It took the input's length times the scale for the output's length, without "
                     "rounding it down.");
    case Slot::same_shape:
      if (choices.geometry.same_shape == conventions::SameShape::copy_or_double) {
        return because("R3",
                       "It copied or repeated the input where the length stays or doubles, though "
                       "the scale is not 1 or 2.");
      }
      return because("R3",
                     "It copied the input where the length stays the same, though the "
                     "coordinates do not.");
    case Slot::scale:
      if (choices.geometry.scale == conventions::ScaleReading::from_corners) {
        return because("R1", "It took (m - 1)/(n - 1) for the scale, from the two lengths.");
      }
      return because("R1", choices.geometry.scale == conventions::ScaleReading::stored
                               ? "It used the stored binary value of a parameter, not the simplest "
                                 "fraction that rounds to it."
                               : ratio_sentence(call));
    case Slot::zero_point:
      return because(quantizer_rule,
                     word(choices.quantizer.zero_point,
                          {"", "It added the zero point before rounding, not after.",
                           "It left out the zero point.",
                           "It added the zero point before rounding, in a fused multiply-add."}));
    case Slot::reciprocal:
      if (dynamic.reciprocals) {
        return because("Q5",
                       "It multiplied by the reciprocals of 255, of the scale and of the range, "
                       "instead of dividing.");
      }
      return because(call.is_resize() ? "R8" : "Q1",
                     "It multiplied by the reciprocal of the scale instead of dividing.");
    case Slot::lowering:
      return because(
          quantizer_rule,
          "It quantized as a FakeQuantize, with the zero point inside the rounding, " +
              word(choices.quantizer.lowering, {"", "by Q6's formula.", "as round(x*a - low*a).",
                                                "as round(x*a - low*a), or round(x*a) about zero.",
                                                "as round(fma(x, a, b))."}));
    case Slot::nearest_ties:
      return because("R4",
                     "It rounded coordinates to nearest with ties " +
                         word(choices.coordinates.nearest_ties,
                              {"", "to even, as rint does", "away from zero, as round does"}) +
                         ", where the model says " + text_of(call.options.nearest_mode) + ".");
    case Slot::range:
      return because(last_rule, choices.output.clamps_first
                                    ? "It saturated before adding the zero point, not after."
                                    : range_sentence(choices.output.range, call.output));
    case Slot::overflow:
      if (call.kind == Operator::dequantize) {
        const std::string type(
            choices.output.overflow == conventions::Overflow::wrap ? call.input.name : "int32");
        return because(last_rule, "It subtracted the zero point in " + type +
                                      ", where the difference wraps round.");
      }
      return because(last_rule,
                     word(choices.output.overflow,
                          {"", "It kept the low bits instead of saturating.",
                           "It converted to int32 before saturating, so huge values became -2^31.",
                           "It added the zero point in int32, where huge values wrap round.",
                           "It cast to int32, and kept the low bits instead of saturating.",
                           "Just past the largest value, it gave NaN only if it had rounded up."}));
    case Slot::nan:
      if (dynamic.nan_zero_point == 0)
        return because("Q5", "It turned a zero point of NaN into 0.");
      return because(
          call.is_resize() ? "R7" : last_rule,
          "It turned NaN into " +
              word(choices.output.nan, {"the lowest value.", "the highest value.", "zero.",
                                        "the zero point.", "the lowest value."}));
    case Slot::dynamic_range:
      if (call.input_is_zeros) {
        return because(
            "Q5", "For an input of zeros, where the formula alone would divide 0 by 0, it took " +
                      number_text(dynamic.scale_of_zeros) + " for the scale, not 1.");
      }
      return because("Q5",
                     dynamic.nan_enters_range
                         ? "It let a NaN into the range, so the scale is NaN."
                         : "Where the scale comes out 0, which makes the quotients NaN, it took " +
                               number_text(dynamic.scale_of_zeros) + " for it, not 1.");
    case Slot::input_overflow: return because("R6", "It kept only the low 32 bits of each input.");
    case Slot::outside:
      return because("R3", variant.change.fills_as_planar
                               ? "It put the extrapolation value where it belongs in NCHW, though "
                                 "the tensor is NHWC."
                               : "Outside the crop it resampled, and did not extrapolate.");
    case Slot::zero_weights:
      return because("R7", "It multiplied a NaN or an infinity by a weight of zero.");
    default:
      return because(
          "R5", "Beyond the edge it " + word(choices.weights.edge,
                                             {"repeated the edge sample.", "read zeros.",
                                              "wrapped round.", "reflected about the edge sample.",
                                              "mirrored the input, the edge sample included."}));
  }
}

}  // namespace

Cause describe(const Variant& variant, const Call& call) {
  constexpr std::array kLastRules{"R6", "Q2", "Q4", "Q5", "Q6"};
  const char* rule = kLastRules.at(static_cast<std::size_t>(call.kind));
  if (call.output.is_small_float()) rule = "Q3";
  if (call.ends_in_quantizer()) rule = "R8";
  Cause cause;
  if (is_attribute(variant.slot)) {
    cause = describe_attribute(variant, call);
  } else if (is_arithmetic(variant.slot)) {
    cause = describe_arithmetic(variant, call, rule);
  } else {
    cause = describe_formula(variant, call, rule);
  }
  cause.name = cause_name(variant);
  return cause;
}

std::string_view name_of(NearestMode mode) {
  return kNearestModes.at(static_cast<std::size_t>(mode));
}

std::string rounded_text(double value, int digits) {
  std::array<char, 32> text{};
  char* const limit = text.data() + text.size();
  return {text.data(),
          std::to_chars(text.data(), limit, value, std::chars_format::general, digits).ptr};
}

}  // namespace halfpixel::diagnose
