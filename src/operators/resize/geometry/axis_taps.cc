#include "operators/resize/geometry/axis_taps.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <type_traits>

#include "core/binary_number.h"
#include "core/text.h"
#include "halfpixel/error.h"
#include "halfpixel/execution.h"
#include "operators/resize/geometry/coordinates.h"
#include "operators/resize/geometry/sampling.h"
#include "operators/resize/spec.h"

namespace halfpixel {
namespace {

int bits_of(const BigInt& value) { return value == 0 ? 0 : static_cast<int>(msb(abs(value))) + 1; }
int bits_of(Int128 value) { return bit_length(static_cast<Uint128>(value < 0 ? -value : value)); }

template <class Int>
Int size_of(const Int& value) {
  return value < 0 ? Int(-value) : value;
}

// An axis in whole numbers: sample k lies |spacing·k − (step·j + start)| / unit from entry j, on
// the scale of the filter, which ends at reach / unit. The cubic coefficient is a_top / a_bottom.
// For area, `unit` is the largest overlap.
template <class Int>
struct Lattice {
  Int spacing, step, start, unit, reach, a_top, a_bottom;

  template <class To>
  [[nodiscard]] Lattice<To> as() const {
    return {static_cast<To>(spacing), static_cast<To>(step),  static_cast<To>(start),
            static_cast<To>(unit),    static_cast<To>(reach), static_cast<To>(a_top),
            static_cast<To>(a_bottom)};
  }
};

Lattice<BigInt> lattice_of(const ResizeSpec& spec, const AxisSpec& axis, const CoordinateLine& line,
                           std::int64_t begin) {
  BigInt top = numerator(axis.scale);  // Of g, in R5.
  BigInt bottom = denominator(axis.scale);
  if (spec.mode == ResizeMode::area) {
    top *= 2;
    bottom = std::min<BigInt>(top, 2 * bottom);
  } else if (!spec.antialias || spec.mode == ResizeMode::nearest || top >= bottom) {
    top = bottom = 1;
  }
  const Fraction reach = spec.reach(axis);
  Lattice<BigInt> lattice{top * line.denominator,
                          top * line.step,
                          top * (line.start + line.step * begin),
                          bottom * line.denominator,
                          top * line.denominator * numerator(reach) / denominator(reach),
                          numerator(spec.cubic_coeff_a),
                          denominator(spec.cubic_coeff_a)};
  BigInt common = lattice.unit;
  for (const BigInt* each : {&lattice.spacing, &lattice.step, &lattice.start, &lattice.reach}) {
    common = gcd(common, abs(*each));
  }
  for (BigInt* each :
       {&lattice.spacing, &lattice.step, &lattice.start, &lattice.unit, &lattice.reach}) {
    *each /= common;
  }
  return lattice;
}

// Splits value · 2^-scale into two doubles, to within 2^-105 of itself.
struct DoublePair {
  double high, low;
};

DoublePair split(std::int64_t value, int /*scale*/) {
  const auto high = static_cast<double>(value);
  return {high, static_cast<double>(value - static_cast<std::int64_t>(high))};
}

DoublePair split(Int128 value, int scale) {
  const auto high = static_cast<double>(value);
  const auto low = static_cast<double>(value - static_cast<Int128>(high));
  return scale == 0 ? DoublePair{high, low}
                    : DoublePair{std::ldexp(high, -scale), std::ldexp(low, -scale)};
}

DoublePair split(const BigInt& value, int scale) {
  const int dropped = std::max(0, bits_of(value) - 120);
  const auto top = static_cast<Int128>(abs(value) >> dropped);
  return split(value < 0 ? -top : top, scale - dropped);
}

template <class Int>
void store_limbs(Int value, std::uint64_t* limbs, int count) {
  if constexpr (std::is_same_v<Int, BigInt>) {
    if (value < 0) value += BigInt(1) << (64 * count);
    for (int i = 0; i < count; ++i, value >>= 64) {
      limbs[i] = static_cast<std::uint64_t>(value & ~std::uint64_t{0});
    }
  } else {
    Int128 rest = value;
    for (int i = 0; i < count; ++i, rest >>= 64) limbs[i] = static_cast<std::uint64_t>(rest);
  }
}

// Fills a table whose vectors are sized, in an integer type that holds every intermediate.
template <class Int>
class TableBuilder {
 public:
  TableBuilder(const ResizeSpec& spec, std::size_t axis, Lattice<Int> lattice, AxisTaps& taps)
      : spec_(spec), axis_(axis), lattice_(std::move(lattice)), taps_(taps) {}

  void build() {
    weights_.resize(static_cast<std::size_t>(taps_.stride));
    const Int offset = nearest_offset();
    for (std::size_t j = 0; j < taps_.first.size(); ++j) {
      const Int position = lattice_.step * static_cast<std::int64_t>(j) + lattice_.start;
      if (spec_.mode != ResizeMode::nearest) {
        add_filtered(j, position);
        continue;
      }
      const auto index = floor_divide<Int>(2 * position + offset, 2 * lattice_.unit);
      taps_.first[j] = static_cast<std::int32_t>(clamped(static_cast<std::int64_t>(index)));
      weights_[0] = 1;
      if (!taps_.count.empty()) store(j, weights_.data(), 1);
    }
  }

 private:
  [[nodiscard]] std::int64_t clamped(std::int64_t sample) const {
    return std::clamp<std::int64_t>(sample, 0, spec_.axes[axis_].input_length - 1);
  }

  // R4: every way of rounding p/q is ⌊(2p + offset) / 2q⌋.
  [[nodiscard]] Int nearest_offset() const {
    const Int& q = lattice_.unit;
    switch (spec_.nearest_mode) {
      case NearestMode::round_prefer_floor: return q - 1;
      case NearestMode::round_prefer_ceil: return q;
      case NearestMode::floor: return 0;
      case NearestMode::ceil: return 2 * q - 1;
      case NearestMode::opset10: break;
    }
    return spec_.axes[axis_].scale >= 1 ? Int{0} : 2 * q - 1;
  }

  // K(d / unit), times a constant that clears its denominators, for `count` distances that start
  // at `distance`. All are inside K's support.
  void filter(Int distance, std::int64_t count, Int* weights) const {
    // A copy, which the stores can't alias.
    const auto [spacing, step, start, unit, reach, a_top, a_bottom] = lattice_;
    if (spec_.mode == ResizeMode::linear) {
      for (; count-- > 0; distance += spacing) *weights++ = unit - size_of(distance);
      return;
    }
    if (spec_.mode == ResizeMode::area) {
      for (; count-- > 0; distance += spacing) {
        *weights++ = std::min<Int>(reach - size_of(distance), unit);
      }
      return;
    }
    if (spec_.mode == ResizeMode::lanczos) {
      for (; count-- > 0; distance += spacing) {
        *weights++ = lanczos_weight(BigInt(size_of(distance)), BigInt(unit), spec_.lobes);
      }
      return;
    }
    const WholeCubic<Int> cubic(unit, a_top, a_bottom);
    for (; count-- > 0; distance += spacing) *weights++ = cubic(size_of(distance));
  }

  void add_filtered(std::size_t j, const Int& position) {
    const Int& reach = lattice_.reach;
    const auto sample_below = [&](const Int& place) {
      return static_cast<std::int64_t>(floor_divide(place, lattice_.spacing));
    };
    const auto distance_to = [&](std::int64_t k) { return Int(lattice_.spacing * k - position); };
    const std::int64_t lowest = sample_below(position - reach) + 1;
    const std::int64_t highest = sample_below(position + reach - 1);
    const std::int64_t first = clamped(lowest);
    const std::int64_t last = clamped(highest);
    Int* begin = weights_.data();
    Int* end = begin + (last - first + 1);
    if (first >= lowest && last <= highest) {
      filter(distance_to(first), end - begin, begin);
    } else {
      *begin = 0;  // Every sample is outside.
    }
    const auto fold = [&](std::int64_t from, std::int64_t to, Int& edge) {
      for (Int weight = 0; from <= to && !spec_.exclude_outside; ++from, edge += weight) {
        filter(distance_to(from), 1, &weight);
      }
    };
    fold(lowest, std::min(highest, first - 1), *begin);
    fold(std::max(lowest, last + 1), highest, end[-1]);
    while (begin != end && *begin == 0) ++begin;
    while (begin != end && end[-1] == 0) --end;
    taps_.first[j] = static_cast<std::int32_t>(first + (begin - weights_.data()));
    store(j, begin, static_cast<int>(end - begin));
  }

  void store(std::size_t j, Int* weights, int count) {
    Int sum = std::accumulate(weights, weights + count, Int{0});
    if (sum == 0) {
      throw Error("resize: the weights of output " +
                  std::to_string(taps_.begin + static_cast<std::int64_t>(j)) + " on axis " +
                  std::to_string(axis_) + " sum to zero, so it has no value (R5)");
    }
    if (sum < 0) {
      sum = -sum;
      for (int t = 0; t < count; ++t) weights[t] = -weights[t];
    }
    // Keeps sums of many limbs within the range of a double.
    const int scale = std::is_same_v<Int, BigInt> ? std::max(0, bits_of(BigInt(sum)) - 62) : 0;
    const auto limbs =
        static_cast<std::size_t>(std::is_same_v<Int, std::int64_t> ? 1 : taps_.limbs);
    const std::size_t row = j * static_cast<std::size_t>(taps_.stride);
    Int total = 0;
    std::uint64_t* const numerators = &taps_.numerators[row * limbs];
    double* const high = &taps_.high[row];
    for (int t = 0; t < count; ++t) {
      const Int weight = weights[t];
      store_limbs(weight, numerators + t * limbs, static_cast<int>(limbs));
      high[t] = split(weight, scale).high;
      total += size_of(weight);
    }
    for (int t = 0; t < count && !taps_.low.empty(); ++t) {
      taps_.low[row + static_cast<std::size_t>(t)] = split(weights[t], scale).low;
    }
    store_limbs(sum, &taps_.sums[j * limbs], taps_.limbs);
    const DoublePair divisor = split(sum, scale);
    const double inverse = 1 / divisor.high;
    taps_.inverse_high[j] = inverse;
    taps_.inverse_low[j] = (std::fma(-inverse, divisor.high, 1) - inverse * divisor.low) * inverse;
    taps_.count[j] = count;
    taps_.width = std::max(taps_.width, count);
    taps_.weight_bits = std::max(taps_.weight_bits, bits_of(total));
    if (total != sum) {
      taps_.has_negative_weights = true;
      taps_.gain = std::max(taps_.gain, split(total, scale).high * inverse * (1 + 0x1p-50));
    }
  }

  const ResizeSpec& spec_;
  std::size_t axis_;
  Lattice<Int> lattice_;
  AxisTaps& taps_;
  std::vector<Int> weights_;
};

std::int64_t common_denominator(const AxisTaps& taps) {
  constexpr std::int64_t kLimit = std::int64_t{1} << 30;
  if (taps.limbs != 1) return 0;
  std::int64_t common = 1;
  const std::uint64_t* numerators = taps.numerators.data();
  for (std::size_t j = 0; j < taps.sums.size(); ++j, numerators += taps.stride) {
    const auto sum = static_cast<std::int64_t>(taps.sums[j]);
    if (common % sum == 0) continue;
    std::int64_t factor = sum;
    for (int t = 0; t < taps.count[j] && factor != 1; ++t) {
      factor = std::gcd(factor, static_cast<std::int64_t>(numerators[t]));
    }
    if (sum / factor >= kLimit) return 0;
    common = std::lcm(common, sum / factor);
    if (common >= kLimit) return 0;
  }
  return common;
}

// All that is known of a table before it is built.
struct Outline {
  std::int64_t begin = 0;
  std::int64_t entries = 0;
  Lattice<BigInt> lattice{};
  bool weighted = false;
  int stride = 1;
  int limbs = 1;
  int weight_bits = 0;
  int place_bits = 0;
  double bytes = 0;
};

Outline outline_of(const ResizeSpec& spec, const AxisSpec& axis, IndexRange range) {
  const CoordinateLine line = coordinate_line(axis, spec.transformation);
  if (spec.transformation == CoordinateTransformation::tf_crop_and_resize) {
    const IndexRange inside = outputs_inside(axis, line);
    range = {std::clamp(inside.begin, range.begin, range.end),
             std::clamp(inside.end, range.begin, range.end)};
  }
  Outline outline{.begin = range.begin, .entries = range.end - range.begin};
  if (outline.entries == 0) return outline;

  const Lattice<BigInt>& lattice = outline.lattice = lattice_of(spec, axis, line, range.begin);
  const bool cubic = spec.mode == ResizeMode::cubic;
  const BigInt support = 2 * lattice.reach;
  const BigInt reached = (support + lattice.spacing - 1) / lattice.spacing;
  // |K| <= 1 + |a|, and the steps of filter() stay below (2|a| + 6) · a_bottom · unit³.
  BigInt peak = spec.mode == ResizeMode::lanczos ? BigInt(1) << kLanczosBits : lattice.unit;
  if (cubic) peak = (abs(lattice.a_top) + 2 * lattice.a_bottom) * pow(lattice.unit, 3);
  outline.weight_bits = bits_of(peak * reached);
  outline.place_bits = bits_of(
      2 * (abs(lattice.start) + abs(lattice.step) * outline.entries + support + lattice.spacing));
  if (spec.mode != ResizeMode::nearest) {
    outline.stride = static_cast<int>(std::min<BigInt>(reached, axis.input_length));
    outline.limbs = outline.weight_bits / 64 + 1;
  }
  outline.weighted = !copies_elements(spec);
  // The kernels' own tables add up to 24 bytes to each weight.
  outline.bytes = static_cast<double>(outline.entries) *
                  (outline.weighted ? (outline.stride + 1.0) * (8 * outline.limbs + 40) : 12);
  return outline;
}

}  // namespace

bool copies_elements(const ResizeSpec& spec) {
  return spec.keeps_encoding() &&
         (spec.mode == ResizeMode::nearest ||
          std::ranges::none_of(spec.axes, [](const AxisSpec& axis) { return axis.resized; }));
}

std::size_t AxisTaps::bytes() const {
  return 4 * (first.size() + count.size()) +
         8 * (numerators.size() + sums.size() + high.size() + low.size() + 2 * inverse_high.size());
}

double tap_table_bytes(const ResizeSpec& spec, std::size_t axis, std::int64_t begin,
                       std::int64_t end) {
  return outline_of(spec, spec.axes[axis], {begin, end}).bytes;
}

void require_affordable_tables(double bytes) {
  // Tables below this size are no threat, whatever limit a user has set with tensors in mind.
  constexpr double kSmallTableBytes = 0x1p20;
  if (bytes <= kSmallTableBytes || bytes <= static_cast<double>(max_bytes())) return;
  throw Error("resize: the tables of taps would take " + number_text(bytes) +
              " bytes, above the limit of " + std::to_string(max_bytes()) +
              "; raise it with set_max_bytes or HALFPIXEL_MAX_BYTES");
}

AxisTaps axis_taps(const ResizeSpec& spec, std::size_t axis) {
  return axis_taps(spec, axis, 0, spec.axes[axis].output_length);
}

AxisTaps axis_taps(const ResizeSpec& spec, std::size_t axis, std::int64_t begin, std::int64_t end) {
  const Outline outline = outline_of(spec, spec.axes[axis], {begin, end});
  require_affordable_tables(outline.bytes);
  AxisTaps taps;
  taps.begin = outline.begin;
  if (outline.entries == 0) return taps;

  taps.stride = outline.stride;
  taps.limbs = outline.limbs;
  const auto size = static_cast<std::size_t>(outline.entries);
  taps.first.resize(size);
  if (outline.weighted) {
    const std::size_t weights = size * static_cast<std::size_t>(taps.stride);
    taps.count.resize(size);
    taps.numerators.resize(weights * static_cast<std::size_t>(taps.limbs));
    taps.sums.resize(size * static_cast<std::size_t>(taps.limbs));
    taps.high.resize(weights);
    taps.low.resize(outline.weight_bits > 53 ? weights : 0);
    taps.inverse_high.resize(size);
    taps.inverse_low.resize(size);
  }

  const int bits = std::max(outline.weight_bits, outline.place_bits);
  if (bits <= 62) {
    TableBuilder(spec, axis, outline.lattice.as<std::int64_t>(), taps).build();
  } else if (bits <= 126) {
    TableBuilder(spec, axis, outline.lattice.as<Int128>(), taps).build();
  } else {
    TableBuilder(spec, axis, outline.lattice, taps).build();
  }
  if (outline.weighted) taps.common_denominator = common_denominator(taps);
  return taps;
}

}  // namespace halfpixel
