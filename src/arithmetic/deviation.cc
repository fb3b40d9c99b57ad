#include "arithmetic/deviation.h"

#include <cmath>
#include <cstring>

#include "arithmetic/small_float.h"
#include "core/binary_number.h"

namespace halfpixel::conventions {
namespace {

// A long double holds every 64-bit integer, and the difference of any two doubles.
long double wide_value(const TypeFacts& type, std::uint64_t bits) {
  if (type.is_int() && type.bits == 64) {
    return type.is_signed_int() ? static_cast<long double>(static_cast<std::int64_t>(bits))
                                : static_cast<long double>(bits);
  }
  return type.kind == Kind::boolean ? static_cast<double>(bits != 0) : element_value(type, bits);
}

}  // namespace

Deviation deviation_of(ElementType type, const Shape& shape, const void* values,
                       const void* answer) {
  const TypeFacts part = facts_of(part_type(type));
  const std::int64_t parts = part_type(type) == type ? 1 : 2;
  const auto bits_at = [&](const void* data, std::int64_t position) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const std::byte*>(data) + position * part.bytes(),
                static_cast<std::size_t>(part.bytes()));
    return bits;
  };

  Deviation deviation{.elements = parts};
  for (const std::int64_t length : shape) deviation.elements *= length;
  long double errors = 0;
  long double bias = 0;
  std::int64_t worst = 0;
  for (std::int64_t position = 0; position < deviation.elements; ++position) {
    const std::uint64_t own_bits = bits_at(values, position);
    const std::uint64_t right_bits = bits_at(answer, position);
    if (own_bits == right_bits) continue;
    const long double own = wide_value(part, own_bits);
    const long double right = wide_value(part, right_bits);
    if (std::isnan(own) && std::isnan(right)) continue;
    ++deviation.differing;
    if (!std::isfinite(own) || !std::isfinite(right)) {
      ++deviation.non_finite;
      continue;
    }
    bias += own - right;
    errors += std::abs(own - right);
    if (const auto error = static_cast<double>(std::abs(own - right));
        error > deviation.worst_error) {
      deviation.worst_error = error;
      worst = position / parts;
    }
  }
  if (deviation.worst_error == 0) return deviation;

  const auto counted = static_cast<long double>(deviation.elements - deviation.non_finite);
  deviation.mean_error = static_cast<double>(errors / counted);
  deviation.mean_bias = static_cast<double>(bias / counted);
  deviation.worst_index.resize(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; worst /= shape[axis]) {
    deviation.worst_index[axis] = worst % shape[axis];
  }
  return deviation;
}

}  // namespace halfpixel::conventions
