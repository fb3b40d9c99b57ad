// Which variants are worth trying on a call.
#include <algorithm>
#include <cmath>
#include <limits>

#include "conventions/rounding.h"
#include "diagnose/catalogue.h"
#include "diagnose/rounding_bound.h"

namespace halfpixel::diagnose {
namespace {

using namespace conventions;

bool holds(Precision precision, int digits) {
  return facts_of(type_of(precision)).precision >= digits;
}

// Free ties would pass for any pattern of ties, beside a choice that also decides them.
bool decides_ties(const Hypothesis& hypothesis, const Call& call) {
  const CoordinateChoices& coordinates = hypothesis.choices.coordinates;
  const std::optional<NearestMode>& mode = hypothesis.choices.attributes.nearest_mode;
  return coordinates.nearest_ties != NearestTies::as_given || coordinates.phase_bits ||
         coordinates.step_bits ||
         (mode &&
          std::max(*mode, call.options.nearest_mode.value()) <= NearestMode::round_prefer_ceil);
}

}  // namespace

bool may_matter(const Variant& variant, const Hypothesis& rest, const Call& call) {
  if (!call.is_resize()) return true;
  const ResizeMode used = rest.mode.value_or(call.options.mode);
  const bool nearest = used == ResizeMode::nearest;
  const bool copies =
      nearest && (call.geometry.copies ||
                  (call.geometry.input_type == call.geometry.output_type &&
                   !call.options.input_quantization && !call.options.output_quantization));
  const Choices& choices = variant.change.choices;
  if (nearest && ((variant.change.free_ties && decides_ties(rest, call)) ||
                  (rest.free_ties && decides_ties(variant.change, call)))) {
    return false;
  }
  using enum Slot;
  switch (variant.slot) {
    case nearest_mode:
      return nearest && rest.choices.coordinates.nearest_ties == NearestTies::as_given;
    case nearest_ties: return nearest && !rest.choices.attributes.nearest_mode;
    case cubic_coeff_a: return used == ResizeMode::cubic;
    case float_coordinate:
      if (rest.choices.coordinates.step_bits) return false;
      if (variant.change.free_ties) return nearest || call.geometry.crops;
      return nearest || choices.coordinates.nearest_tolerance == 0;
    case step: return rest.choices.coordinates.precision == Precision::exact;
    case antialias:
    case exclude_outside:
    case edge:
    case zero_weights:
    case weight_bits:
    case between: return !nearest;
    // These can change even an element that is only copied, on its way through another type.
    case precision:
    case range: return true;
    case rounding:
    case overflow: return !copies || call.geometry.crops;
    default: return true;
  }
}

double largest_effect(const Variant& variant, const Hypothesis& rest, const Call& call) {
  constexpr double kAny = std::numeric_limits<double>::infinity();
  if (!call.is_resize() || call.has_ties()) return kAny;
  double axes = 0;
  double outputs = 0;
  double taps = 0;
  for (const AxisGeometry& axis : call.geometry.axes) {
    if (!axis.resized) continue;
    axes += 1;
    outputs += static_cast<double>(axis.output_length + axis.input_length);
    taps += 2 / std::min(axis.scale, 1.0);
  }
  const auto unit = [](Precision precision) {
    return std::ldexp(1.0, -facts_of(type_of(precision)).precision);
  };
  const auto share = [&](double count, const std::optional<int>& bits) {
    return call.extent.largest * std::ldexp(count, -bits.value_or(0));
  };
  const Choices& choices = variant.change.choices;
  const bool may_saturate = rest.mode.value_or(call.geometry.mode) == ResizeMode::cubic ||
                            rest.choices.output.range != Range::full;
  double effect = kAny;
  switch (variant.slot) {
    case Slot::float_coordinate:
      effect = share(outputs, 0) *
               (unit(choices.coordinates.precision) + unit(choices.coordinates.stored_as));
      if (choices.coordinates.formula == CoordinateFormula::accumulate) effect *= outputs;
      break;
    case Slot::step: effect = share(outputs, choices.coordinates.step_bits); break;
    case Slot::phase: effect = share(2 * axes, choices.coordinates.phase_bits); break;
    case Slot::weight_bits: effect = share(taps, choices.weights.bits); break;
    case Slot::precision:
      effect =
          share(4 * taps, 0) * (unit(choices.weights.precision) + unit(choices.sums.precision));
      break;
    case Slot::between:
      if (!call.input.is_int()) return kAny;
      if (!choices.sums.between_saturates || !may_saturate) effect = axes;
      break;
    default: return kAny;
  }
  const double ratio =
      call.geometry.input_quantization.scale / call.geometry.output_quantization.scale;
  return effect * ratio + (call.output.is_int() ? 1 : 0);
}

bool is_ordinary(const Variant& variant, const Call& call) {
  if (!call.is_resize() || !call.output.is_float()) return false;
  const int digits =
      facts_of(working_type(call.geometry.input_type, call.geometry.output_type)).precision;
  const int wide = std::max(digits, facts_of(ElementType::float32).precision);
  const Choices& choices = variant.change.choices;
  switch (variant.slot) {
    case Slot::float_coordinate:
      return !call.has_ties() && holds(choices.coordinates.precision, wide) &&
             holds(choices.coordinates.stored_as, wide) &&
             choices.coordinates.formula != CoordinateFormula::accumulate;
    case Slot::precision:
      return holds(choices.weights.precision, wide) && holds(choices.sums.precision, digits);
    case Slot::between: return holds(choices.sums.between_precision, digits);
    default: return false;
  }
}

}  // namespace halfpixel::diagnose
