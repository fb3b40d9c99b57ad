#include "core/lanczos.h"

#include <array>
#include <cmath>
#include <numbers>

namespace halfpixel {
namespace {

// Σ (−y²)^k / (2k + 1)!, which is sin(y) / y. `square` is y² times `one`.
BigInt sine_series(const BigInt& square, const BigInt& one, int terms) {
  BigInt sum = one;
  for (int k = terms; k > 0; --k) sum = one - (sum * square / one / (2 * k * (2 * k + 1)));
  return sum;
}

// That series' coefficients, from the last.
constexpr auto kSineTerms = [] {
  std::array<double, 12> terms{};
  double factorial = 1;
  for (int k = 0; k < 12; ++k) {
    terms[11 - k] = (k % 2 == 0 ? 1 : -1) / factorial;
    factorial *= ((2 * k) + 2) * ((2 * k) + 3);
  }
  return terms;
}();

// The reduction is exact. The series sees |y| ≤ π/2, where its terms leave under 2^-68, and their
// sizes add up to under 1.5. Term k is rounded at most 5k + 2 times, which makes under 2^-50 in
// all.
double sinc(double x) {
  const auto turns = static_cast<std::int64_t>(x + std::copysign(0.5, x));
  const double rest = x - static_cast<double>(turns);
  const double y = std::numbers::pi * rest;
  double ratio = 0;
  for (const double term : kSineTerms) ratio = term + (ratio * (y * y));
  if (turns == 0) return ratio;
  return (turns % 2 == 0 ? ratio : -ratio) * rest / x;
}

constexpr int kPreciseBits = 160;

BigInt precise_sinc(const BigInt& top, const BigInt& bottom) {
  const BigInt one = BigInt(1) << kPreciseBits;
  const BigInt pi("0x3243F6A8885A308D313198A2E03707344A4093822");  // Times 2^160.
  const BigInt whole = (2 * top + bottom) / (2 * bottom);
  const BigInt rest = top - whole * bottom;
  const BigInt y = pi * rest / bottom;
  BigInt ratio = sine_series(y * y / one, one, 26);
  if (whole == 0) return ratio;
  return (whole % 2 == 0 ? ratio : BigInt(-ratio)) * rest / top;
}

}  // namespace

double sine_of_half_turns(double x) { return std::numbers::pi * x * sinc(x); }

double lanczos(double x, int lobes) {
  x = std::abs(x);
  return x < lobes ? sinc(x) * sinc(x / lobes) : 0;
}

std::int64_t precise_lanczos_weight(const BigInt& top, const BigInt& bottom, int lobes) {
  if (top >= lobes * bottom) return 0;
  const BigInt product = precise_sinc(top, bottom) * precise_sinc(top, bottom * lobes);
  constexpr int kDropped = (2 * kPreciseBits) - kLanczosBits;
  const auto halves = (product / pow(BigInt(2), kDropped - 1)).convert_to<std::int64_t>();
  return (halves + (halves < 0 ? -1 : 1)) / 2;
}

// The quotient is within 2^-49 of x and |L′| < 2, so the estimate is within 2^-47 of L: 2^-17 of a
// unit of the weight.
std::int64_t lanczos_weight(const BigInt& top, const BigInt& bottom, int lobes) {
  if (msb(bottom) > 500) return precise_lanczos_weight(top, bottom, lobes);
  const double x = top.convert_to<double>() / bottom.convert_to<double>();
  const double scaled = std::ldexp(lanczos(x, lobes), kLanczosBits);
  const double nearest = std::floor(scaled + 0.5);
  if (std::abs(scaled - nearest) > 0.5 - 0x1p-15) return precise_lanczos_weight(top, bottom, lobes);
  return static_cast<std::int64_t>(nearest);
}

}  // namespace halfpixel
