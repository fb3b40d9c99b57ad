#include "diagnose/variant.h"

namespace halfpixel::diagnose {
namespace {

using conventions::Choices;

void copy_arithmetic(Slot slot, const Choices& from, Choices& to) {
  const conventions::CoordinateChoices& coordinates = from.coordinates;
  switch (slot) {
    case Slot::float_coordinate:
      to.coordinates.precision = coordinates.precision;
      to.coordinates.formula = coordinates.formula;
      to.coordinates.stored_as = coordinates.stored_as;
      to.coordinates.nearest_tolerance = coordinates.nearest_tolerance;
      break;
    case Slot::step:
      to.coordinates.step_bits = coordinates.step_bits;
      to.coordinates.step_rounding = coordinates.step_rounding;
      to.coordinates.step_bias = coordinates.step_bias;
      to.coordinates.start_rounding = coordinates.start_rounding;
      to.coordinates.start_bias = coordinates.start_bias;
      break;
    case Slot::phase:
      to.coordinates.phase_bits = coordinates.phase_bits;
      to.coordinates.phase_rounding = coordinates.phase_rounding;
      break;
    case Slot::precision:
      to.geometry.always_resampled = from.geometry.always_resampled;
      to.weights.precision = from.weights.precision;
      to.weights.window = from.weights.window;
      to.weights.cubic_formula = from.weights.cubic_formula;
      to.sums.precision = from.sums.precision;
      to.sums.form = from.sums.form;
      to.sums.adds_half = from.sums.adds_half;
      to.sums.dequantize_first = from.sums.dequantize_first;
      to.quantizer.precision = from.quantizer.precision;
      to.quantizer.fused_dequantize = from.quantizer.fused_dequantize;
      to.quantizer.reals_stored_as = from.quantizer.reals_stored_as;
      to.quantizer.quotient_stored_as = from.quantizer.quotient_stored_as;
      if (from.sums.precision != conventions::Precision::exact) to.sums.order = from.sums.order;
      break;
    case Slot::weight_bits:
      to.weights.bits = from.weights.bits;
      to.weights.rounding = from.weights.rounding;
      to.weights.sum = from.weights.sum;
      to.weights.word_bits = from.weights.word_bits;
      break;
    case Slot::between:
      to.sums.between_bits = from.sums.between_bits;
      to.sums.between_rounding = from.sums.between_rounding;
      to.sums.between_saturates = from.sums.between_saturates;
      to.sums.between_precision = from.sums.between_precision;
      to.sums.product_bits = from.sums.product_bits;
      if (from.sums.between_bits || from.sums.between_precision != conventions::Precision::exact) {
        to.sums.order = from.sums.order;
      }
      break;
    default: to.output.rounding = from.output.rounding; to.output.plus_half = from.output.plus_half;
  }
}

void copy_slot(Slot slot, const Hypothesis& source, Hypothesis& target) {
  const Choices& from = source.choices;
  Choices& to = target.choices;
  using enum Slot;
  switch (slot) {
    case output_length: to.geometry.output_length = from.geometry.output_length; break;
    case fractional_length: to.geometry.integer_length = from.geometry.integer_length; break;
    case same_shape: to.geometry.same_shape = from.geometry.same_shape; break;
    case scale: to.geometry.scale = from.geometry.scale; break;
    case zero_point: to.quantizer.zero_point = from.quantizer.zero_point; break;
    case reciprocal:
      to.quantizer.reciprocal = from.quantizer.reciprocal;
      target.dynamic.reciprocals = source.dynamic.reciprocals;
      break;
    case lowering: to.quantizer.lowering = from.quantizer.lowering; break;
    case range:
      to.output.range = from.output.range;
      to.output.clamps_first = from.output.clamps_first;
      break;
    case overflow: to.output.overflow = from.output.overflow; break;
    case nan:
      to.output.nan = from.output.nan;
      target.dynamic.nan_zero_point = source.dynamic.nan_zero_point;
      break;
    case zero_weights:
      to.output.zero_weights_count = from.output.zero_weights_count;
      // These two windows decide which samples at a border have a weight of zero.
      if (from.output.zero_weights_count && (from.weights.window == conventions::Window::clamped ||
                                             from.weights.window == conventions::Window::halved)) {
        to.weights.window = from.weights.window;
      }
      break;
    case nearest_mode: to.attributes.nearest_mode = from.attributes.nearest_mode; break;
    case transformation: to.attributes.transformation = from.attributes.transformation; break;
    case antialias: to.attributes.antialias = from.attributes.antialias; break;
    case exclude_outside: to.attributes.exclude_outside = from.attributes.exclude_outside; break;
    case cubic_coeff_a: to.attributes.cubic_coeff_a = from.attributes.cubic_coeff_a; break;
    case mode: target.mode = source.mode; break;
    case policy: to.attributes.aspect_policy = from.attributes.aspect_policy; break;
    case axes: target.axes = source.axes; break;
    case levels: target.levels = source.levels; break;
    case input_overflow: target.wraps_input = source.wraps_input; break;
    case dynamic_range:
      target.dynamic.nan_enters_range = source.dynamic.nan_enters_range;
      target.dynamic.scale_of_zeros = source.dynamic.scale_of_zeros;
      break;
    case outside:
      to.coordinates.extrapolates = from.coordinates.extrapolates;
      target.fills_as_planar = source.fills_as_planar;
      break;
    case extrapolation: target.extrapolates_zero = source.extrapolates_zero; break;
    case axis: target.axis = source.axis; break;
    case saturate: target.saturate = source.saturate; break;
    case nearest_ties: to.coordinates.nearest_ties = from.coordinates.nearest_ties; break;
    case edge: to.weights.edge = from.weights.edge; break;
    case float_coordinate: target.free_ties = source.free_ties; [[fallthrough]];
    default: copy_arithmetic(slot, from, to);
  }
}

}  // namespace

void apply(const Variant& variant, Hypothesis& hypothesis) {
  copy_slot(variant.slot, variant.change, hypothesis);
}

Hypothesis combine(std::span<const Variant> variants) {
  Hypothesis hypothesis;
  for (const Variant& variant : variants) apply(variant, hypothesis);
  return hypothesis;
}

std::vector<Variant> split(const Hypothesis& hypothesis) {
  std::vector<Variant> variants;
  for (int slot = 0; slot < kSlots; ++slot) {
    Variant variant{static_cast<Slot>(slot)};
    copy_slot(variant.slot, hypothesis, variant.change);
    if (variant.change != Hypothesis{}) variants.push_back(variant);
  }
  return variants;
}

std::string_view cause_name(const Variant& variant) {
  const Choices& choices = variant.change.choices;
  using enum Slot;
  switch (variant.slot) {
    case output_length: return "output-length";
    case fractional_length: return "fractional-length";
    case same_shape: return "same-shape-copy";
    case scale:
      return choices.geometry.scale == conventions::ScaleReading::stored ? "stored-scale"
                                                                         : "scale-from-sizes";
    case float_coordinate: return "float-coordinate";
    case zero_point:
      return choices.quantizer.zero_point == conventions::ZeroPoint::ignored
                 ? "ignores-zero-point"
                 : "zero-point-before-rounding";
    case reciprocal: return "reciprocal-scale";
    case lowering: return "fake-quantize-lowering";
    case rounding: return truncates(choices.output) ? "truncation" : "tie-rule";
    case nearest_ties: return "tie-rule";
    case range: return "saturation-range";
    case overflow:
    case input_overflow: return "overflow";
    case nan:
    case dynamic_range:
    case zero_weights: return "nan-handling";
    case edge:
    case outside: return "edge-handling";
    case precision: return "other-precision";
    case step:
    case phase: return "fixed-point-coordinate";
    case weight_bits: return "fixed-point-weights";
    case between: return "rounds-between-passes";
    default: return "other-attribute";
  }
}

}  // namespace halfpixel::diagnose
