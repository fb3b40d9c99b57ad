// Every element and parameter is exactly a double, and no product or quotient of two of them
// overflows or underflows one. An exact result that needs more bits is rounded to odd: it then lies
// on the same side as before of every number of 52 bits, and so of every threshold, even one moved
// by a zero point (a float8 sum spans 2^16 to 2^-18).
#include "operators/quantize/conventions/formula.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "arithmetic/requantize.h"
#include "arithmetic/rounding.h"
#include "arithmetic/small_float.h"

namespace halfpixel::conventions {
namespace {

using Operation = QuantizeSpec::Operation;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// `excess` has the sign of the exact result less the nearest double, and is NaN if that is not
// finite.
double to_odd(double nearest, double excess) {
  if (!std::islessgreater(excess, 0) || std::bit_cast<std::uint64_t>(nearest) % 2 != 0) {
    return nearest;
  }
  return std::nextafter(nearest, std::copysign(kInfinity, excess));
}

// Each operation rounds to one precision, or to odd if that is `exact`.
class Arithmetic {
 public:
  explicit Arithmetic(Precision precision) : precision_(precision) {}

  double operator()(double value) const { return round_to(value, precision_); }

  [[nodiscard]] double add(double a, double b) const {
    const double sum = a + b;
    if (precision_ != Precision::exact) return (*this)(sum);
    const double from_b = sum - a;
    return to_odd(sum, (a - (sum - from_b)) + (b - from_b));
  }

  [[nodiscard]] double multiply(double a, double b) const {
    const double product = a * b;
    if (precision_ != Precision::exact) return (*this)(product);
    return to_odd(product, std::fma(a, b, -product));
  }

  [[nodiscard]] double divide(double a, double b) const {
    const double ratio = a / b;
    if (precision_ != Precision::exact) return (*this)(ratio);
    return to_odd(ratio, std::fma(-ratio, b, a) * b);
  }

  // The product of two narrower values is exact in a double.
  [[nodiscard]] double fused(double a, double b, double addend) const {
    if (precision_ == Precision::exact || precision_ == Precision::float64) {
      return std::fma(a, b, addend);
    }
    return (*this)(Arithmetic(Precision::exact).add(a * b, addend));
  }

 private:
  Precision precision_;
};

Precision precision_of(const QuantizeSpec& spec, const QuantizerChoices& quantizer) {
  if (quantizer.precision) return *quantizer.precision;
  if (spec.operation == Operation::dequantize) {
    return quantizer.fused_dequantize ? Precision::float32 : Precision::exact;
  }
  if (quantizer.lowering != Lowering::none) return Precision::float32;
  for (const Precision each :
       {Precision::float16, Precision::bfloat16, Precision::float32, Precision::float64}) {
    if (spec.precision == type_of(each)) return each;
  }
  return Precision::exact;
}

bool is_before_rounding(ZeroPoint when) {
  return when == ZeroPoint::before_rounding || when == ZeroPoint::fused;
}

// The low bits of a whole number, as an integer type of up to 32 bits reads them.
double wrapped(double value, const TypeFacts& type) {
  const std::int64_t lowest = type.lowest();
  const auto above = static_cast<std::uint64_t>(static_cast<std::int64_t>(value) - lowest);
  return static_cast<double>(static_cast<std::int64_t>(above & low_ones(type.bits)) + lowest);
}

// Without the lowering where it has no meaning.
QuantizerChoices applicable(const QuantizeSpec& spec, QuantizerChoices quantizer) {
  if (facts_of(spec.output_type).is_small_float()) quantizer.lowering = Lowering::none;
  if (quantizer.lowering >= Lowering::nudged && spec.operation != Operation::fake_quantize) {
    quantizer.lowering = Lowering::none;
  }
  if (quantizer.lowering == Lowering::centred && spec.output_type != ElementType::int8) {
    quantizer.lowering = Lowering::decomposed;
  }
  return quantizer;
}

}  // namespace

bool zero_is_a_level(double low, double high, double steps) {
  const double level = -low / (high - low) * steps;
  return low <= 0 && high >= 0 && std::abs(level - std::round(level)) <= 0x1p-20 * steps;
}

QuantizeFormula::QuantizeFormula(const QuantizeSpec& spec, const Choices& choices)
    : operation_(spec.operation),
      type_(facts_of(spec.output_type)),
      saturate_(spec.saturate),
      input_(facts_of(spec.input.type)),
      steps_(static_cast<double>(spec.levels - 1)),
      quantizer_(applicable(spec, choices.quantizer)),
      output_(choices.output),
      precision_(precision_of(spec, quantizer_)),
      divides_by_empty_range_(choices.faults.divides_by_empty_range) {
  if (spec.input.type == ElementType::int32 && type_.is_int() && scales_sums(choices)) {
    requantizer_ = choices;
  } else if (choices.requantize.scaling == Scaling::fixed_point) {
    multiplier_ = choices.requantize;
  }
  if (output_.nan == NanTo::clamped && !type_.is_small_float()) output_.nan = NanTo::lowest;
  const Limits limits = limits_of(type_, output_.range);
  lowest_ = static_cast<double>(limits.low);
  highest_ = static_cast<double>(limits.high);
}

double QuantizeFormula::stored(double real) const {
  return round_to(real, quantizer_.reals_stored_as);
}

double QuantizeFormula::whole(double value) const {
  if (quantizer_.adds_half) {
    return std::copysign(std::floor(Arithmetic(precision_).add(std::abs(value), 0.5)), value);
  }
  if (output_.plus_half) value = Arithmetic(precision_).add(value, 0.5);
  return output_.rounding == Rounding::half_even ? std::rint(value)
                                                 : round_whole(value, output_.rounding);
}

QuantizeFormula QuantizeFormula::uncentred() const {
  QuantizeFormula other = *this;
  if (is_centred()) other.quantizer_.lowering = Lowering::decomposed;
  return other;
}

// Q1
double QuantizeFormula::quotient(double x, double scale) const {
  const Arithmetic in(precision_);
  if (multiplier_ && std::isnormal(scale)) {
    const Multiplier multiplier = fixed_multiplier(1 / scale, *multiplier_);
    const double factor = std::ldexp(static_cast<double>(multiplier.value), -multiplier.shift);
    return Arithmetic(Precision::exact).multiply(x, factor);
  }
  const bool divides = !quantizer_.reciprocal || precision_ == Precision::exact;
  return round_to(
      divides ? in.divide(in(x), in(scale)) : in.multiply(in(x), in.divide(1, in(scale))),
      quantizer_.quotient_stored_as);
}

// For a zero point that is added before the rounding.
double QuantizeFormula::shifted_quotient(double x, double scale, double zero_point) const {
  const Arithmetic in(precision_);
  if (quantizer_.zero_point == ZeroPoint::fused && quantizer_.reciprocal &&
      precision_ != Precision::exact) {
    return in.fused(in(x), in.divide(1, in(scale)), in(zero_point));
  }
  return in.add(quotient(x, scale), in(zero_point));
}

// Which of FakeQuantize's levels, from 0 to `steps`, x takes. The arguments are in the precision.
double QuantizeFormula::level_between(double x, double low, double high, double steps) const {
  const Arithmetic in(precision_);
  const double width = in.add(high, -low);
  // The other forms divide by the width.
  if (quantizer_.lowering <= Lowering::formula || !std::islessgreater(low, high)) {  // Q6
    if (x <= std::min(low, high)) return 0;
    if (x > std::max(low, high)) return steps;
    return whole(in.multiply(quotient(in.add(x, -low), width), steps));
  }
  const double clamped = std::max(std::min(x, high), low);  // All is `low` if the bounds fall.
  const double slope = in.divide(steps, width);
  const double level = quantizer_.lowering == Lowering::fused
                           ? in.fused(clamped, slope, in.divide(in.multiply(-low, steps), width))
                           : in.add(in.multiply(clamped, slope), -in.multiply(low, slope));
  return whole(level);
}

double QuantizeFormula::lowered_level(double x, double scale, double zero_point) const {
  const Arithmetic in(precision_);
  const auto lowest = static_cast<double>(type_.lowest());
  const auto highest = static_cast<double>(type_.highest());
  const double low = in.multiply(in(scale), in(lowest - zero_point));
  const double high = in.multiply(in(scale), in(highest - zero_point));
  const double steps = in(highest - lowest);
  if (is_centred() && zero_point == 0 && low < high) {
    const double slope = in.divide(steps, in.add(high, -low));
    return whole(in.multiply(std::clamp(in(x), low, high), slope));
  }
  return level_between(in(x), low, high, steps) + lowest;
}

double QuantizeFormula::level_of(double x, double scale, double zero_point) const {
  if (quantizer_.zero_point == ZeroPoint::ignored) zero_point = 0;
  x = stored(x);
  if (quantizer_.lowering != Lowering::none) return lowered_level(x, scale, zero_point);
  return whole(is_before_rounding(quantizer_.zero_point) ? shifted_quotient(x, scale, zero_point)
                                                         : quotient(x, scale));
}

double QuantizeFormula::still_to_add(double zero_point) const {
  const bool after =
      quantizer_.lowering == Lowering::none && quantizer_.zero_point == ZeroPoint::after_rounding;
  return after ? zero_point : 0;
}

// Q2
std::uint64_t QuantizeFormula::bits_of_level(double level, double zero_point) const {
  const double sum = level + still_to_add(zero_point);
  if (sum >= lowest_ && sum <= highest_ && !output_.clamps_first) {  // No choice below matters.
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(sum)) & low_ones(type_.bits);
  }
  // A conversion that overflows takes NaN as it takes an infinity.
  if (std::isnan(level)) {
    const bool converts =
        output_.overflow == Overflow::int32 || output_.overflow == Overflow::int32_wrap;
    if (converts && output_.nan == NanTo::lowest) level = -kInfinity;
    if (output_.overflow == Overflow::int32_capped && output_.nan == NanTo::highest) {
      level = kInfinity;
    }
  }
  const bool for_nan = std::isnan(level) && quantizer_.zero_point != ZeroPoint::ignored;
  OutputChoices rest = output_;
  rest.plus_half = false;  // The level has had it.
  return encode_integer(type_, binary_of(level), rest,
                        static_cast<std::int64_t>(for_nan ? zero_point : still_to_add(zero_point)));
}

// Q3
std::uint64_t QuantizeFormula::to_small_float(double x, double scale, double zero_point) const {
  double value = quotient(stored(x), scale);
  if (quantizer_.zero_point != ZeroPoint::ignored && (type_.bits < 8 || zero_point != 0)) {
    const bool rounds = is_before_rounding(quantizer_.zero_point);
    value = Arithmetic(rounds ? precision_ : Precision::exact).add(value, zero_point);
  }
  if (std::isnan(value) && output_.nan == NanTo::clamped) {
    return encode_small_float(type_, -kInfinity, output_.rounding, true, Overflow::saturate);
  }
  return encode_small_float(type_, value, output_.rounding, saturate_, output_.overflow);
}

// Q4, before the rounding to the output type.
double QuantizeFormula::dequantize(double x, double scale, double zero_point) const {
  const Arithmetic in(precision_);
  if (quantizer_.zero_point == ZeroPoint::ignored) zero_point = 0;
  if (quantizer_.fused_dequantize) {
    return in.fused(in(x), in(scale), -in.multiply(in(zero_point), in(scale)));
  }
  const bool wraps = input_.is_int() && output_.overflow != Overflow::saturate &&
                     output_.overflow != Overflow::carry;
  constexpr TypeFacts kInt32 = facts_of(ElementType::int32);
  const double steps =
      wraps ? in(wrapped(x - zero_point, output_.overflow == Overflow::wrap ? input_ : kInt32))
            : in.add(in(x), -in(zero_point));
  // Where the product has the output's type, its rounding is the last one.
  const bool last = facts_of(type_of(precision_)).name == type_.name;
  return Arithmetic(last ? Precision::exact : precision_).multiply(steps, in(scale));
}

double QuantizeFormula::through_zero_point(double x, double low, double high, double bottom,
                                           double top) const {
  const Arithmetic in(precision_);
  double step = in.divide(in.add(high, -low), steps_);
  const double zero = std::clamp(std::round(in.divide(-low, step)), 0.0, steps_);
  const bool is_affine = quantizer_.lowering == Lowering::affine;
  // The bounds were made from a scale, which the quotient can miss by a float32's last place.
  const auto stored = static_cast<float>(step);
  for (const float each :
       {std::nextafter(stored, 0.0F), std::nextafter(stored, HUGE_VALF), stored}) {
    const bool fits = in.multiply(-zero, each) == low && in.multiply(steps_ - zero, each) == high;
    if (is_affine && fits) step = each;
  }
  const double inverse = in.divide(1, step);
  const double shifted = in.add(x, in.multiply(zero, step));
  const double level = is_affine ? whole(in.multiply(x, inverse)) + zero
                                 : std::floor(in.add(in.multiply(shifted, inverse), 0.5));
  const double real = in.multiply(std::clamp(level, 0.0, steps_) - zero, step);
  if (bottom == low && top == high) return real;
  return in.fused(in.divide(in.add(real, -low), in.add(high, -low)), in.add(top, -bottom), bottom);
}

// Q6, before the rounding to the output type.
double QuantizeFormula::fake_quantize(double x, const FakeQuantizeBounds<double>& bounds) const {
  const Arithmetic in(precision_);
  const double low = in(bounds.input_low);
  const double high = in(bounds.input_high);
  const double bottom = in(bounds.output_low);
  const double top = in(bounds.output_high);
  const bool clamps = quantizer_.lowering > Lowering::formula && std::islessgreater(low, high);
  if (divides_by_empty_range_ && low == high) return std::numeric_limits<double>::quiet_NaN();
  const bool has_whole_zero =
      quantizer_.lowering == Lowering::nudged ||
      (quantizer_.lowering == Lowering::affine && zero_is_a_level(low, high, steps_));
  if (has_whole_zero && low < high && !std::isnan(x)) {
    return through_zero_point(in(stored(x)), low, high, bottom, top);
  }
  if (std::isnan(x)) {
    if (output_.nan == NanTo::zero || output_.nan == NanTo::zero_point) return 0;
    if (output_.nan == NanTo::highest) x = kInfinity;
    if (output_.nan == NanTo::lowest && clamps) x = -kInfinity;
  }
  x = in(stored(x));
  const double steps = in(steps_);
  const double level = level_between(x, low, high, steps);
  const double height = in.add(top, -bottom);
  if (clamps) return in.fused(level, in.divide(height, steps), bottom);
  if (x <= std::min(low, high)) return bottom;
  if (x > std::max(low, high)) return top;
  return in.add(in.multiply(in.divide(level, steps), height), bottom);
}

std::uint64_t QuantizeFormula::bits_of(double x, std::span<const double> parameters) const {
  if (operation_ == Operation::fake_quantize) {
    const double y = fake_quantize(x, {parameters[0], parameters[1], parameters[2], parameters[3]});
    return encode_float(type_, binary_of(y));
  }
  const double scale = parameters[0];
  const double zero_point = parameters.size() > 1 ? parameters[1] : 0;
  if (operation_ == Operation::dequantize) {
    const std::uint64_t bits =
        encode_float(type_, binary_of(dequantize(x, scale, zero_point)), output_.rounding);
    if (quantizer_.reals_stored_as == Precision::exact) return bits;
    return encode_float(type_, binary_of(stored(value_of(type_, bits))), output_.rounding);
  }
  if (requantizer_) {
    return requantized(x, {.output = scale}, *requantizer_, type_,
                       static_cast<std::int64_t>(zero_point));
  }
  return type_.is_int() ? bits_of_level(level_of(x, scale, zero_point), zero_point)
                        : to_small_float(x, scale, zero_point);
}

// The choices are those of the QuantizeLinear at the end, but a tie rule is one routine for both.
DynamicQuantization QuantizeFormula::choose_quantization(float low, float high) const {
  low = static_cast<float>(stored(low));
  high = static_cast<float>(stored(high));
  const float scale = (high - low) / 255;
  if (scale == 0) return {.scale = 1, .zero_point = 0};
  const double zero_point = whole(-low / scale);
  return {scale, static_cast<std::uint8_t>(zero_point < 255 ? zero_point : 255)};
}

}  // namespace halfpixel::conventions
