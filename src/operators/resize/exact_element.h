// One output of a Resize in exact integers (R5 to R7): the step that settles every doubt. It
// allocates nothing and is all constexpr, so that a GPU compiler can take it too.
#pragma once

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstdint>

#include "core/binary_number.h"
#include "core/multiword.h"

namespace halfpixel {

// The taps of one output index. Each number is `limbs` long, in two's complement.
struct ExactTaps {
  std::ptrdiff_t stride = 0;  // Bytes from one sample to the next.
  int count = 0;
  int limbs = 1;
  const std::uint64_t* numerators = nullptr;
  const std::uint64_t* sum = nullptr;  // Positive.
  int weight_bits = 64;                // Σ|numerator| is below 2^weight_bits, if that is below 64.
};

// What lies between the weighted sum y and the rounding: (y − input_zero) · ratio, where the ratio
// is numerator / denominator · 2^exponent. The output's zero point is added after the rounding.
struct OutputMap {
  std::int64_t input_zero = 0;    // Of integer inputs only.
  std::uint64_t numerator = 1;    // Odd, and below 2^53.
  std::uint64_t denominator = 1;  // Likewise.
  int exponent = 0;
  std::int64_t output_zero = 0;  // Of integer outputs only.
};

struct ExactElement {
  const std::byte* first_sample = nullptr;
  const ExactTaps* axes = nullptr;
  int axis_count = 0;   // At least 1.
  int weight_bits = 0;  // The product over the axes of Σ|numerator| is below 2^weight_bits.
  TypeFacts output{};
  OutputMap map{};
  std::uint64_t* scratch = nullptr;  // exact_scratch_limbs() long.
};

// Enough for a sum whose samples, at a common exponent, are below 2^sample_bits: the map takes
// 53 bits, and the sign and the division 3.
constexpr int exact_limbs(int weight_bits, int sample_bits) {
  return (weight_bits + sample_bits + 53 + 3 + 63) / 64;
}

constexpr int exact_scratch_limbs(const TypeFacts& input, int axis_count, int weight_bits) {
  const int sample_bits = input.bits + 1 + 2 * (1 - input.min_exponent);
  return (axis_count + 2) * exact_limbs(weight_bits, sample_bits);
}

// With a limit on the axes, no function calls itself, so a GPU's compiler can size the stack.
template <ElementType kType, int kMostAxes = INT_MAX>
class ExactEvaluator {
 public:
  explicit constexpr ExactEvaluator(const ExactElement& element) : element_(element) {}

  constexpr std::uint64_t bits() {
    return round_to_bits(element_.output, value(), element_.map.output_zero);
  }

 private:
  static constexpr TypeFacts kInput = facts_of(kType);
  using Class = BinaryNumber::Class;

  // How many axes may be left after the next one.
  static constexpr int after(int left) { return left == INT_MAX ? left : left - 1; }

  constexpr BinaryNumber value() {
    int sample_bits = kInput.bits + 1;
    if constexpr (kInput.is_float()) {
      survey<kMostAxes>(0, element_.first_sample, false);
      if (nan_ || (plus_infinity_ && minus_infinity_)) return {.kind = Class::nan};
      if (plus_infinity_ || minus_infinity_) return {Class::infinite, minus_infinity_};
      if (least_exponent_ > greatest_exponent_) return {};
      sample_bits = greatest_exponent_ - least_exponent_ + kInput.precision;
    } else {
      least_exponent_ = 0;
    }
    const OutputMap& map = element_.map;
    const int precision = rounding_bits(element_.output);
    const int extra_bits =
        std::max(sample_bits + bit_length(map.numerator), precision + bit_length(map.denominator));
    const bool fits = element_.weight_bits + extra_bits <= 127 &&
                      std::all_of(element_.axes, element_.axes + element_.axis_count,
                                  [](const ExactTaps& taps) { return taps.limbs == 1; });
    BinaryNumber result =
        fits ? quotient_in_128_bits(precision) : multiword_quotient(sample_bits, precision);
    result.exponent += least_exponent_ + map.exponent;
    return result;
  }

  static constexpr BinaryNumber read(const std::byte* sample) {
    constexpr TypeFacts kFacts = kInput;  // A GPU cannot refer to a static member.
    std::uint64_t bits = 0;
    __builtin_memcpy(&bits, sample, kFacts.bits / 8);
    return decode_bits(kFacts, bits);
  }

  // Finds the range of exponents, and the non-finite terms, among samples that have weight.
  template <int kLeft>
  constexpr void survey(int axis, const std::byte* sample, bool flipped) {
    const ExactTaps& taps = element_.axes[axis];
    const std::uint64_t* weight = taps.numerators;
    for (int tap = 0; tap < taps.count; ++tap, sample += taps.stride, weight += taps.limbs) {
      if (std::all_of(weight, weight + taps.limbs, [](auto limb) { return limb == 0; })) continue;
      const bool negative = flipped != ((weight[taps.limbs - 1] >> 63) != 0);
      if (axis + 1 < element_.axis_count) {
        if constexpr (kLeft > 1) survey<after(kLeft)>(axis + 1, sample, negative);
        continue;
      }
      const BinaryNumber number = read(sample);
      if (number.magnitude != 0) {
        least_exponent_ = std::min(least_exponent_, number.exponent);
        greatest_exponent_ = std::max(greatest_exponent_, number.exponent);
      } else if (number.kind == Class::infinite) {
        (negative != number.negative ? minus_infinity_ : plus_infinity_) = true;
      } else if (number.kind == Class::nan) {
        nan_ = true;
      }
    }
  }

  // A sample is `value · 2^shift` units of 2^least_exponent_.
  struct Term {
    Int128 value = 0;
    int shift = 0;
  };

  [[nodiscard]] constexpr Term term(const std::byte* sample) const {
    const BinaryNumber number = read(sample);
    const auto size = static_cast<Int128>(number.magnitude);
    const Int128 value = number.negative ? -size : size;
    if constexpr (kInput.is_float()) {
      // Anything outside the surveyed range has no weight.
      if (number.exponent < least_exponent_ || number.exponent > greatest_exponent_) return {};
      return {value, number.exponent - least_exponent_};
    }
    if constexpr (kInput.bits < 64)
      return {static_cast<std::int64_t>(value - element_.map.input_zero)};
    return {value};
  }

  [[nodiscard]] constexpr Int128 innermost_sum(const ExactTaps& taps,
                                               const std::byte* sample) const {
    constexpr int kNarrowWeightBits = kInput.is_int() ? 63 - kInput.bits : 0;
    if (taps.weight_bits < kNarrowWeightBits) {
      std::int64_t narrow = 0;
      for (int tap = 0; tap < taps.count; ++tap, sample += taps.stride) {
        narrow += static_cast<std::int64_t>(term(sample).value) *
                  static_cast<std::int64_t>(taps.numerators[tap]);
      }
      return narrow;
    }
    Int128 sum = 0;
    for (int tap = 0; tap < taps.count; ++tap, sample += taps.stride) {
      const Term each = term(sample);
      sum += (each.value * static_cast<std::int64_t>(taps.numerators[tap])) << each.shift;
    }
    return sum;
  }

  template <int kLeft>
  [[nodiscard]] constexpr Int128 sum_in_128_bits(int axis, const std::byte* sample) const {
    const ExactTaps& taps = element_.axes[axis];
    const int axes_within = element_.axis_count - 1 - axis;
    if (axes_within == 0) return innermost_sum(taps, sample);
    Int128 sum = 0;
    for (int tap = 0; tap < taps.count; ++tap, sample += taps.stride) {
      Int128 inner = 0;
      if (axes_within == 1) {
        inner = innermost_sum(element_.axes[axis + 1], sample);
      } else if constexpr (kLeft > 2) {
        inner = sum_in_128_bits<after(kLeft)>(axis + 1, sample);
      }
      sum += inner * static_cast<std::int64_t>(taps.numerators[tap]);
    }
    return sum;
  }

  [[nodiscard]] constexpr BinaryNumber quotient_in_128_bits(int precision) const {
    const Int128 sum = sum_in_128_bits<kMostAxes>(0, element_.first_sample);
    if (sum == 0) return {};
    Uint128 divisor = element_.map.denominator;
    for (int axis = 0; axis < element_.axis_count; ++axis) divisor *= *element_.axes[axis].sum;
    Uint128 size = static_cast<Uint128>(sum < 0 ? -sum : sum) * element_.map.numerator;
    const int shift = std::max(0, precision + bit_length(divisor) - bit_length(size));
    size <<= shift;
    const Uint128 quotient = size / divisor;
    return {Class::finite, sum < 0, quotient, -shift, quotient * divisor != size};
  }

  template <int kLeft>
  constexpr void multiword_sum(int axis, const std::byte* sample, Multiword sum) const {
    if (axis == element_.axis_count) {
      const Term each = term(sample);
      sum.assign(each.value);
      sum.shift_left(each.shift);
      return;
    }
    const ExactTaps& taps = element_.axes[axis];
    const std::uint64_t* weight = taps.numerators;
    sum.assign(0);
    for (int tap = 0; tap < taps.count; ++tap, sample += taps.stride, weight += taps.limbs) {
      if constexpr (kLeft > 0) multiword_sum<after(kLeft)>(axis + 1, sample, sum.next());
      sum.add_product(sum.next(), weight, taps.limbs);
    }
  }

  [[nodiscard]] constexpr BinaryNumber multiword_quotient(int sample_bits, int precision) const {
    const Multiword sum(element_.scratch, exact_limbs(element_.weight_bits, sample_bits));
    multiword_sum<kMostAxes>(0, element_.first_sample, sum);
    sum.multiply(&element_.map.numerator, 1);
    const Multiword divisor = sum.next();
    divisor.assign(element_.map.denominator);
    for (int axis = 0; axis < element_.axis_count; ++axis) {
      divisor.multiply(element_.axes[axis].sum, element_.axes[axis].limbs);
    }
    return sum.divide(divisor, precision);
  }

  const ExactElement& element_;
  int least_exponent_ = INT_MAX;
  int greatest_exponent_ = INT_MIN;
  bool nan_ = false;
  bool plus_infinity_ = false;
  bool minus_infinity_ = false;
};

}  // namespace halfpixel
