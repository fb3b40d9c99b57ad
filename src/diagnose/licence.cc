// Which variants ONNX's text leaves open, and which it forbids.
#include "conventions/rounding.h"
#include "diagnose/catalogue.h"

namespace halfpixel::diagnose {

using namespace conventions;

Licence licence_of(const Variant& variant, const Call& call) {
  const Choices& choices = variant.change.choices;
  const auto open_if = [](bool holds) { return holds ? Licence::open : Licence::forbidden; };
  const auto harmless_if = [](bool holds) { return holds ? Licence::if_harmless : Licence::none; };
  using enum Slot;
  switch (variant.slot) {
    case output_length:
      return open_if(choices.geometry.output_length <= OutputLength::float64_product);
    case fractional_length: return Licence::open;
    case scale: return open_if(choices.geometry.scale == ScaleReading::stored);
    case nan: return open_if(!call.output.is_small_float());
    // The text fixes the scale of an input of zeros. Where a range underflows, its formula gives a
    // scale of 0, and then 0/0 is a NaN to make an integer of.
    case dynamic_range:
      return open_if(!variant.change.dynamic.nan_enters_range && !call.input_is_zeros);
    case float_coordinate: return harmless_if(call.has_ties() || call.rounds_sums());
    case precision:
      return call.kind == Operator::dequantize ? Licence::open : harmless_if(call.rounds_sums());
    case zero_point:
      if (choices.quantizer.zero_point == ZeroPoint::ignored) return Licence::forbidden;
      return harmless_if(call.rounds_sums());
    case rounding:
      if (call.ends_in_quantizer() && truncates(choices.output)) return Licence::forbidden;
      return harmless_if(call.rounds_sums());
    case step:
    case phase: return harmless_if(call.rounds_sums() && call.geometry.mode != ResizeMode::nearest);
    case reciprocal:
    case lowering:
    case weight_bits:
    case between: return harmless_if(call.rounds_sums());
    default: return Licence::forbidden;
  }
}

}  // namespace halfpixel::diagnose
