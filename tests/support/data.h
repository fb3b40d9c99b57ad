// Seeded data of the kinds that trouble a resizer.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "support/tensor.h"

namespace halfpixel::test {

enum class Data : std::uint8_t {
  ordinary,     // Integers over their whole range; floats spread evenly about zero.
  small_whole,  // 0 to 7, which makes many ties.
  constant,
  mask,        // Zero and one other value, in runs.
  relu,        // Half are zero.
  holes,       // Some NaNs, infinities and negative zeros.
  binades,     // Magnitudes spread over 60 binades.
  subnormal,   // Or the integers next to zero.
  extreme,     // Next to the greatest and the lowest.
  cancelling,  // Nearly equal magnitudes of alternating sign, among a few tiny ones.
  any_bits,
};

inline constexpr std::array kAllData{
    Data::ordinary, Data::small_whole, Data::constant, Data::mask,       Data::relu,    Data::holes,
    Data::binades,  Data::subnormal,   Data::extreme,  Data::cancelling, Data::any_bits};

std::string_view name_of(Data data);

Tensor generate(ElementType type, const Shape& shape, Data data, std::uint64_t seed);

}  // namespace halfpixel::test
