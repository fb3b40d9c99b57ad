#include "operators/resize/output_map.h"

#include <array>
#include <bit>

#include "operators/resize/spec.h"

namespace halfpixel {

// R8. Equal zero points don't cancel: an odd one changes which way a tie goes.
OutputMap map_between(const QuantizationSpec& from, const QuantizationSpec& to) {
  OutputMap map{.input_zero = from.zero_point, .output_zero = to.zero_point};
  if (from.scale == to.scale) return map;
  const Fraction ratio = from.scale / to.scale;
  const BigInt top = numerator(ratio);
  const BigInt bottom = denominator(ratio);
  map.numerator = (top >> lsb(top)).convert_to<std::uint64_t>();
  map.denominator = (bottom >> lsb(bottom)).convert_to<std::uint64_t>();
  map.exponent = static_cast<int>(lsb(top)) - static_cast<int>(lsb(bottom));
  return map;
}

std::uint64_t extrapolated_bits(ElementType type, float value, const OutputMap& map) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  if (type == ElementType::boolean) return (bits << 1U) != 0 ? 1 : 0;
  // It rounds as a sum of one sample does.
  constexpr std::uint64_t kOne = 1;
  constexpr int kWeightBits = 1;
  const ExactTaps taps{.count = 1, .numerators = &kOne, .sum = &kOne};
  std::array<std::uint64_t, exact_scratch_limbs(facts_of(ElementType::float32), 1, kWeightBits)>
      scratch{};
  const ExactElement element{.first_sample = reinterpret_cast<const std::byte*>(&bits),
                             .axes = &taps,
                             .axis_count = 1,
                             .weight_bits = kWeightBits,
                             .output = facts_of(part_type(type)),
                             .map = map,
                             .scratch = scratch.data()};
  return ExactEvaluator<ElementType::float32>(element).bits();
}

}  // namespace halfpixel
