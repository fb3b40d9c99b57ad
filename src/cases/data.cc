#include "cases/data.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/binary_number.h"
#include "operation/operator.h"

namespace halfpixel::cases {
namespace {

std::uint64_t sign_bit(const TypeFacts& type) { return std::uint64_t{1} << (type.bits - 1); }

std::uint64_t noise(const TypeFacts& type, Draw& draw) {
  if (type.kind == Kind::boolean) return draw.bits() & 1;
  // With 16 bits, which float32 holds and the 16-bit floats do not.
  if (type.is_float()) return encode(type, static_cast<double>(draw.between(-32768, 32767)) / 256);
  // Wider integers stay where float32 arithmetic is good to a fraction of a unit.
  if (type.bits > 16) {
    return encode(type, static_cast<double>(draw.between(type.is_signed_int() ? -999 : 0, 999)));
  }
  std::uint64_t bits = 0;
  do {
    bits = draw.bits() & low_ones(type.bits);
  } while (!std::isfinite(decode(type, bits)));
  return bits;
}

std::uint64_t ramp(const TypeFacts& type, std::int64_t position, Draw& draw) {
  if (type.kind == Kind::boolean) return noise(type, draw);
  if (!type.is_float()) return position & low_ones(type.bits);
  return encode(type, static_cast<double>(position & low_ones(type.precision)));
}

std::uint64_t extreme(const TypeFacts& type, Draw& draw) {
  // Half of a float's range leaves room for a filter's overshoot.
  const double share = type.is_float() ? 0.5 : 1;
  return encode(type, share * (draw.percent(50) ? lowest_of(type) : highest_of(type)));
}

std::uint64_t wide(const TypeFacts& type, Draw& draw) {
  if (!type.is_float()) return draw.bits() & low_ones(type.bits);
  const double fraction = draw.real(-1, 1);
  return encode(type, std::ldexp(fraction, static_cast<int>(draw.between(-6, 10))));
}

std::uint64_t tiny(const TypeFacts& type, Draw& draw) {
  const std::uint64_t size = draw.percent(25) ? 0 : draw.bits() & low_ones(type.precision);
  return draw.percent(50) ? size | sign_bit(type) : size;
}

// The level of a flat picture, and the height of an impulse.
double level_of(const TypeFacts& type, Draw& draw) {
  if (type.is_float()) return draw.pick({1.0, 255.0, -100.0});
  if (type.is_signed_int() && draw.percent(50)) return -100;
  return std::min(highest_of(type), 65535.0);
}

// Few enough to leave most outputs finite, of both signs, and one in the last place, where a
// vector loop's tail is.
void scatter_non_finite(Tensor& tensor, double value, Draw& draw) {
  const TypeFacts& type = tensor.scalar();
  if (tensor.size() == 0 || !type.is_float()) return;
  for (std::int64_t i = 0; i < 3 + (tensor.size() / 64); ++i) {
    const std::int64_t position = i == 0 ? tensor.size() - 1 : draw.between(0, tensor.size() - 1);
    tensor.set_bits(position, encode(type, value) | (i % 2 == 1 ? sign_bit(type) : 0));
  }
}

}  // namespace

std::string_view name_of(Data data) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"noise", "ramp", "ties", "extremes", "flat", "impulses",
                                       "wide", "tiny", "nan", "infinities"});
  return kNames.at(static_cast<std::size_t>(data));
}

void fill_samples(Tensor& tensor, Data data, Draw& draw) {
  const TypeFacts& type = tensor.scalar();
  const std::uint64_t level = encode(type, level_of(type, draw));
  const std::int64_t least = lowest_of(type) < 0 ? -6 : 0;
  const auto sample = [&](std::int64_t position) {
    switch (data) {
      case Data::ramp: return ramp(type, position, draw);
      case Data::ties: return encode(type, static_cast<double>(draw.between(least, least + 12)));
      case Data::extremes: return draw.percent(85) ? extreme(type, draw) : noise(type, draw);
      case Data::flat: return level;
      case Data::impulses:
        return draw.percent(4) || position == 0 || position == tensor.size() - 1 ? level : 0;
      case Data::wide: return wide(type, draw);
      case Data::tiny: return tiny(type, draw);
      default: return noise(type, draw);
    }
  };
  for (std::int64_t i = 0; i < tensor.size(); ++i) tensor.set_bits(i, sample(i));
}

std::vector<Data> kinds_of_samples(const Operation& operation, const std::vector<Data>& more) {
  using enum Data;
  const TypeFacts& type = operation.data().scalar();
  if (operation.is_text) return {ramp};
  if (type.kind == Kind::boolean) return {noise, impulses};
  std::vector<Data> kinds{noise, extremes, ramp};
  kinds.insert(kinds.end(), more.begin(), more.end());
  if (type.is_float() || type.bits > 16) kinds.push_back(wide);
  if (type.is_float()) kinds.insert(kinds.end(), {tiny, nan, infinities});
  return kinds;
}

void fill(Operation& operation, Data data, Draw& draw) {
  operation.op->fill(operation, data, draw);
  if (data != Data::nan && data != Data::infinities) return;
  for (Operand& operand : operation.operands) {
    if (operation.role_of(operand) != Role::data) continue;
    scatter_non_finite(operand.tensor(), data == Data::nan ? NAN : INFINITY, draw);
  }
}

}  // namespace halfpixel::cases
