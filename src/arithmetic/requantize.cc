#include "arithmetic/requantize.h"

#include <algorithm>
#include <cmath>

#include "arithmetic/floating.h"

namespace halfpixel::conventions {

double multiplier_of(const Scales& scales, const RequantizeChoices& choices) {
  const bool is_wide = choices.scaling == Scaling::float64 ||
                       (choices.scaling == Scaling::fixed_point && !choices.from_float32);
  const Precision precision = is_wide ? Precision::float64 : Precision::float32;
  const Floating top = scales.input * Floating(scales.weight, precision);
  const Floating bottom = scales.output * Floating(scales.count, precision);
  return (choices.scaling == Scaling::float32_reciprocal ? top * (1 / bottom) : top / bottom)
      .value();
}

Multiplier fixed_multiplier(double multiplier, const RequantizeChoices& choices) {
  const std::int64_t end = std::int64_t{1} << choices.multiplier_bits;
  const auto most = static_cast<double>(end - 1);
  if (!std::isfinite(multiplier)) return {end - 1, 0};
  if (choices.shift) {
    const double value = std::clamp(std::ldexp(multiplier, *choices.shift), -most, most);
    return {std::llround(value), *choices.shift};
  }
  int exponent = 0;
  const double fraction = std::frexp(multiplier, &exponent);
  const Multiplier fixed{std::llround(fraction * static_cast<double>(end)),
                         choices.multiplier_bits - exponent};
  return std::abs(fixed.value) == end ? Multiplier{fixed.value / 2, fixed.shift - 1} : fixed;
}

BinaryNumber binary_of(Int128 units, int shift) {
  return {.negative = units < 0,
          .magnitude = static_cast<Uint128>(units < 0 ? -units : units),
          .exponent = -shift};
}

BinaryNumber fixed_product(Int128 sum, Multiplier multiplier, const RequantizeChoices& choices) {
  const int dropped =
      choices.double_rounding ? std::clamp(multiplier.shift, 0, choices.multiplier_bits) : 0;
  return binary_of(ShiftRounder<Int128>(dropped, Rounding::half_up)(sum * multiplier.value),
                   multiplier.shift - dropped);
}

std::int64_t rounded(const BinaryNumber& number, Rounding rounding) {
  return static_cast<std::int64_t>(
      encode_integer(facts_of(ElementType::int64), number, {.rounding = rounding}));
}

std::uint64_t requantized(double sum, const Scales& scales, const Choices& choices,
                          const TypeFacts& type, std::int64_t zero_point) {
  const RequantizeChoices& own = choices.requantize;
  const ZeroPoint when = choices.quantizer.zero_point;
  const double multiplier = multiplier_of(scales, own);
  if (own.scaling == Scaling::fixed_point) {
    const BinaryNumber product =
        fixed_product(static_cast<Int128>(sum), fixed_multiplier(multiplier, own), own);
    return encode_integer(type, product, choices.output, zero_point, when);
  }
  const Floating real(sum,
                      own.scaling == Scaling::float64 ? Precision::float64 : Precision::float32);
  const Floating factor = real.with(multiplier);
  if (when == ZeroPoint::after_rounding || when == ZeroPoint::ignored) {
    return encode_integer(type, binary_of((real * factor).value()), choices.output, zero_point,
                          when);
  }
  const Floating zero = real.with(static_cast<double>(zero_point));
  const Floating shifted =
      when == ZeroPoint::fused ? fused(real, factor, zero) : (real * factor) + zero;
  return encode_integer(type, binary_of(shifted.value()), choices.output);
}

}  // namespace halfpixel::conventions
