// Inputs for QuantizeLinear, DynamicQuantizeLinear and FakeQuantize, each placed on the grid that
// its own parameters give it.
#include <algorithm>
#include <cmath>

#include "core/binary_number.h"
#include "operators/quantize/cases/cases.h"

namespace halfpixel::cases {
namespace {

// The code k stands for offset + (k − zero)·step.
struct Grid {
  TypeFacts codes{};  // Unless they are small floats, only the next two fields count.
  double lowest = 0;
  double highest = 255;
  double step = 1;
  double zero = 0;
  double offset = 0;

  [[nodiscard]] double real(double code) const { return offset + ((code - zero) * step); }
};

// The way from a random code to the next one, at this fraction of it.
double between_codes(const Grid& grid, double fraction, Draw& draw) {
  if (grid.codes.is_small_float()) {
    const auto last = static_cast<std::int64_t>(encode(grid.codes, grid.highest));
    const std::int64_t code = draw.between(0, last - 1);
    const double low = decode(grid.codes, code);
    return draw.with_any_sign(low + (fraction * (decode(grid.codes, code + 1) - low)));
  }
  // Near the zero point, even a narrow input type can tell the two sides of a threshold apart.
  const double reach = draw.percent(30) ? 12 : grid.highest - grid.lowest;
  const auto low = static_cast<std::int64_t>(std::max(grid.lowest, grid.zero - reach));
  const auto high = static_cast<std::int64_t>(std::min(grid.highest - 1, grid.zero + reach));
  return static_cast<double>(draw.between(low, std::max(low, high))) + fraction;
}

std::uint64_t noise(const TypeFacts& type, const Grid& grid, Draw& draw) {
  const double fraction = draw.real(0, 1);
  return encode(type, grid.real(between_codes(grid, fraction, draw)));
}

// The element nearest to `value`, or a neighbour.
std::uint64_t at_or_beside(const TypeFacts& type, double value, Draw& draw) {
  const std::uint64_t bits = encode(type, value);
  const std::uint64_t moved = (bits + draw.pick({0, 0, 0, 0, 1, -1, 2, -2})) & low_ones(type.bits);
  const double before = decode(type, bits);
  // Not across zero, nor off the end of the type.
  return std::abs(decode(type, moved) - before) < std::abs(before) ? moved : bits;
}

std::uint64_t extreme(const TypeFacts& type, const Grid& grid, Draw& draw) {
  const bool up = draw.percent(50);
  const double sign = up ? 1 : -1;
  const double end = up ? grid.highest : grid.lowest;
  double last_step = 1;
  if (grid.codes.is_small_float()) {
    last_step = grid.highest - decode(grid.codes, encode(grid.codes, grid.highest) - 1);
  }
  switch (draw.between(0, 5)) {
    case 0:
    case 1: {
      const double beyond = draw.pick({-1.0, -0.5, 0.0, 0.25, 0.5, 1.0, 2.0, 100.0});
      return at_or_beside(type, grid.real(end + (sign * beyond * last_step)), draw);
    }
    case 2: {  // Where a conversion through int16, int32 or int64 goes wrong.
      const double far = draw.pick({0x1p15, 0x1p16 + 3, 0x1p31, 3e9, 0x1p32 + 512, 1e20});
      return encode(type, grid.real(grid.zero + (sign * far)));
    }
    case 3: return encode(type, sign * draw.pick({0.0, 1e-30, highest_of(type)}));
    default: return noise(type, grid, draw);
  }
}

std::uint64_t input_on(const Grid& grid, const TypeFacts& type, Data data, Draw& draw) {
  if (data == Data::extremes) return extreme(type, grid, draw);
  if (data != Data::ties || draw.percent(15)) return noise(type, grid, draw);
  const double threshold = grid.real(between_codes(grid, 0.5, draw));
  return at_or_beside(type, threshold, draw);
}

double parameter_at(const Operation& operation, const QuantizeSpec& spec, std::size_t parameter,
                    std::int64_t position) {
  if (parameter >= spec.parameters.size()) return 0;
  const ParameterSpec& walk = spec.parameters[parameter];
  std::int64_t offset = 0;
  for (std::size_t axis = spec.input.shape.size(); axis-- > 0;) {
    offset += position % spec.input.shape[axis] / walk.blocks[axis] * walk.strides[axis];
    position /= spec.input.shape[axis];
  }
  return operation.operands[parameter + 1].tensor().value(offset);
}

// Only the data is drawn, so the range is ours to choose: two elements pin its ends.
void fill_dynamic(Tensor& x, Data data, Draw& draw) {
  double unit = draw.pick({0x1p-4, 1.0, 1.0 / 51, 0.1, 6.0 / 255, draw.real(0.001, 3)});
  if (data == Data::extremes) unit = draw.pick({1e-30, 1e30, 1e36});
  // With a half, the zero point is itself on a tie.
  const double below = draw.pick({0.0, 255.0, 153.0, 127.5, 76.5, draw.real(1, 254)});
  const auto low = static_cast<float>(-below * unit);
  const auto high = static_cast<float>((255 - below) * unit);
  const float scale = (high - low) / 255;
  const Grid grid{.step = scale, .zero = std::floor(below)};
  for (std::int64_t i = 0; i < x.size(); ++i) {
    const std::uint64_t bits =
        input_on(grid, x.scalar(), data == Data::ties ? data : Data::noise, draw);
    set_value(x, i, std::clamp<double>(x.value_of(bits), low, high));
  }
  if (x.size() < 2) return;
  // An end at zero is left out, since the range must take in zero whatever the data.
  const std::int64_t first = draw.between(0, x.size() - 2);
  if (low != 0) set_value(x, first, low);
  if (high != 0) set_value(x, draw.between(first + 1, x.size() - 1), high);
}

}  // namespace

void fill_quantizer(Quantizer kind, Operation& operation, Data data, Draw& draw) {
  Tensor& x = operation.data();
  if (kind == Quantizer::dynamic_quantize) {
    if (data != Data::flat) return fill_dynamic(x, data, draw);
    const double level = draw.pick({0.0, 0.0, 3.0, -0.7});
    for (std::int64_t i = 0; i < x.size(); ++i) set_value(x, i, level);
    return;
  }

  const QuantizeSpec spec = quantizer_call(kind, operation).spec();
  const bool is_fake = kind == Quantizer::fake_quantize;
  const TypeFacts codes = facts_of(spec.output_type);
  Grid grid = is_fake ? Grid{.highest = static_cast<double>(spec.levels - 1)}
                      : Grid{codes, lowest_of(codes), highest_of(codes)};
  for (std::int64_t i = 0; i < x.size(); ++i) {
    const double first = parameter_at(operation, spec, 0, i);
    const double second = parameter_at(operation, spec, 1, i);
    grid.step = is_fake ? (second - first) / grid.highest : first;
    (is_fake ? grid.offset : grid.zero) = is_fake ? first : second;
    // Parameters that give no grid still need inputs.
    if (grid.step == 0 || !std::isfinite(grid.step)) grid.step = 1 / grid.highest;
    x.set_bits(i, input_on(grid, x.scalar(), data, draw));
  }
}

}  // namespace halfpixel::cases
