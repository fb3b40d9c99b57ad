// Which variants ONNX's text leaves open.
#include "diagnose/catalogue.h"

namespace halfpixel::diagnose {

using namespace conventions;

Licence licence_of(const Variant& variant, const Call& call) {
  const Choices& choices = variant.change.choices;
  const auto when = [](bool holds, Licence licence) { return holds ? licence : Licence::none; };
  const bool interpolates = call.geometry.mode != ResizeMode::nearest;
  using enum Slot;
  switch (variant.slot) {
    case output_length:
      return when(choices.geometry.output_length <= OutputLength::float64_product, Licence::open);
    case fractional_length: return Licence::open;
    case nan: return when(!call.output.is_small_float(), Licence::open);
    // The text's own formula gives a scale of 0 there, and then 0/0 is a NaN to make an integer of.
    case dynamic_range: return when(!variant.change.dynamic.nan_enters_range, Licence::open);
    case scale: return when(choices.geometry.scale == ScaleReading::stored, Licence::open);
    case float_coordinate: return when(call.has_ties() || call.rounds_sums(), Licence::if_harmless);
    case precision:
      return call.kind == Operator::dequantize ? Licence::open
                                               : when(call.rounds_sums(), Licence::if_harmless);
    case zero_point:
      return when(call.rounds_sums() && choices.quantizer.zero_point != ZeroPoint::ignored,
                  Licence::if_harmless);
    case step:
    case phase: return when(call.rounds_sums() && interpolates, Licence::if_harmless);
    case reciprocal:
    case lowering:
    case rounding:
    case weight_bits:
    case between: return when(call.rounds_sums(), Licence::if_harmless);
    default: return Licence::none;
  }
}

}  // namespace halfpixel::diagnose
