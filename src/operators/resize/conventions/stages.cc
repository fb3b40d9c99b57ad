#include "operators/resize/conventions/stages.h"

#include <bit>
#include <cmath>

namespace halfpixel::conventions {

double with_half_added(double value, Rounding rounding, Precision precision) {
  if (precision == Precision::exact) return value;
  if (rounding == Rounding::half_up) return std::floor(round_to(value + 0.5, precision));
  if (rounding != Rounding::half_away) return value;
  return std::trunc(round_to(value + std::copysign(0.5, value), precision));
}

double BetweenPasses::operator()(double value) const {
  if (!bits) return round_to(value, precision, rounding);
  const auto one = static_cast<double>(std::int64_t{1} << *bits);
  const double units = round_whole(with_half_added(value * one, rounding, half_added_in), rounding);
  return (saturation ? saturation_in<double>(*bits)(units) : units) / one;
}

std::optional<double> stand_in_for(double estimate, double error, double denominator) {
  const bool usable = error < 0.125 && std::abs(estimate) < 0x1p49;  // Not if either is NaN.
  if (!usable) return std::nullopt;
  // Rules change their result only at multiples of ½.
  constexpr double kRoundsToHalves = 0x1.8p51;
  const double nearest = estimate + kRoundsToHalves - kRoundsToHalves;
  if (std::abs(estimate - nearest) > error) return estimate;
  // The sum is within 2·error of that multiple, and any other fraction is 1/(2·denominator) away.
  if (error == 0 || 4 * error * denominator < 1) return nearest;
  return std::nullopt;
}

OutputStage::OutputStage(const TypeFacts& type, const Choices& choices, std::int64_t zero_point)
    : type_(type),
      choices_(choices.output),
      when_(choices.quantizer.zero_point),
      zero_point_(zero_point) {
  if (!type.is_int()) return;
  constexpr Int128 kAll = Int128{1} << 64;
  clamp_ =
      keeps_low_bits(choices_.overflow) ? Limits{-kAll, kAll} : limits_of(type, choices_.range);
}

void OutputStage::quantize_separately(ElementType type, const Choices& choices, double scale) {
  const TensorLayout scalar{ElementType::float32, {}};
  quantizer_.emplace(read_quantize({ElementType::float32, {1}}, scalar, TensorLayout{type, {}}, {}),
                     choices);
  parameters_ = {round_to(scale, Precision::float32), static_cast<double>(zero_point_)};
}

std::optional<double> OutputStage::separate_scale() const {
  return quantizer_ ? std::optional(parameters_[0]) : std::nullopt;
}

bool OutputStage::is_plain_integer() const {
  return type_.is_int() && !quantizer_ && std::abs(zero_point_) < 1 << 29 && !choices_.plus_half &&
         !choices_.clamps_first &&
         (when_ == ZeroPoint::after_rounding || when_ == ZeroPoint::ignored || zero_point_ == 0);
}

bool OutputStage::is_plain_float32() const {
  return type_.is_float() && type_.bits == 32 && choices_.rounding == Rounding::half_even;
}

std::uint64_t OutputStage::encode(const BinaryNumber& sum) const {
  if (quantizer_) {
    constexpr TypeFacts kFloat32 = facts_of(ElementType::float32);
    return encode(value_of(kFloat32, encode_float(kFloat32, sum)));
  }
  if (type_.is_float()) return encode_float(type_, sum, choices_.rounding);
  if (type_.is_int()) return encode_integer(type_, sum, choices_, zero_point_, when_);
  return sum.kind != BinaryNumber::Class::finite || sum.magnitude != 0 ? 1 : 0;  // R3, for bool.
}

std::uint64_t OutputStage::encode(double sum) const {
  if (quantizer_) return quantizer_->bits_of(round_to(sum, Precision::float32), parameters_);
  if (is_plain_float32() && !std::isnan(sum)) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(sum));
  }
  if (is_plain_integer() && std::abs(sum) < 0x1p30) {
    const Int128 value =
        static_cast<std::int64_t>(round_whole(sum, choices_.rounding)) + zero_point_;
    return static_cast<std::uint64_t>(std::clamp(value, clamp_.low, clamp_.high)) &
           low_ones(type_.bits);
  }
  return encode(binary_of(sum));
}

std::optional<std::uint64_t> OutputStage::certify(double estimate, double error,
                                                  double denominator) const {
  if (type_.is_int() && !quantizer_) {
    const auto stand_in = stand_in_for(estimate, error, denominator);
    return stand_in ? std::optional(encode(*stand_in)) : std::nullopt;
  }
  if (!std::isfinite(estimate + error)) return std::nullopt;
  const double low = estimate - error + 0.0;  // A sum of exactly zero is +0 (R6).
  const double high = estimate + error + 0.0;
  const bool certain = quantizer_ ? static_cast<float>(low) == static_cast<float>(high)
                                  : encode(low) == encode(high);
  return certain ? std::optional(encode(high)) : std::nullopt;
}

}  // namespace halfpixel::conventions
