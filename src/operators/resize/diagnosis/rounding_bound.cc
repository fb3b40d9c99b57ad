// The proof of the bound that docs/verdicts.md states, in its symbols.
//
// The coordinate. No intermediate is larger than T = |c(0)| + j·|step| + 1, with n/2 + step more
// for half_pixel_symmetric. A crop's step comes from a difference, so there |a| + |b| stands for
// |b − a|. Each rounding moves c by at most vT, so k of them move it by at most δ = γₖ(v)·T. A
// sample is within reach if it is within the kernel's radius ρ/g of some such coordinate; ρ is 1 or
// 2. Let there be p.
//
// S. The kernel is continuous, with |K′| ≤ κ. For the triangle κ = 1. The cubic is K₀ + a·K₁, with
// |K₀′| ≤ 3/2 and |K₁′| ≤ 1, so κ = 3/2 + |a|. The raw weights therefore change by at most D = pκgδ
// in all. If g = 1 and no tap is dropped, their sum is 1 at any coordinate, and S = D. Otherwise,
// for raw weights k with sum s, and k′ with sum s′,
//
//    Σ|k′/s′ − k/s| ≤ Σ|k′ − k|/|s′| + Σ|k|·|s − s′|/|s·s′| ≤ D·(1 + G)/|s′|
//
// and S is that, with the least |s′| that all the errors allow. If that is not positive, e is
// infinite.
//
// N. The argument's error is at most γ₄(v)·ρ, which moves a raw weight by κ times as much.
// Evaluating adds v for the triangle, or γ₈(v) times the sum of the magnitudes of the polynomial's
// terms. Adding the weights and dividing adds γₚ₊₁(v)·Σ|k̂|. The inequality above turns the total
// of these into N.
//
// The first term. Let W, W′ and Ŵ be the products of the weights over the axes. Expanding the
// product gives Σ|W′ − W| ≤ Π(G + S) − ΠG. Both W and W′ sum to 1, so Σ(W′ − W)·x equals Σ(W′ −
// W)·(x − (lo + hi)/2), which is at most the first term. So a flat region gets no allowance for its
// coordinates.
//
// The second term. In the same way Σ|Ŵ − W′| ≤ Π(G + S + N) − Π(G + S). In any order of summation,
// the computed sum is Σ Ŵ·x·(1 + ε) with each |ε| ≤ θ, and Σ|Ŵ| ≤ Π(G + S + N). With |x| ≤ M, these
// two add up to the second term.
//
// Underflow. There are at most 2P(d + 1) operations, each of which loses at most η: the least
// normal number, or half of float16's least subnormal. Later weights multiply that by at most Π(G +
// S + N), and P weights may lose η each, which M multiplies. ∎
#include "operators/resize/diagnosis/rounding_bound.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "core/lanczos.h"
#include "operators/resize/conventions/tap_weights.h"
#include "operators/resize/geometry/sampling.h"

namespace halfpixel::diagnose {
namespace {

using conventions::Edge;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::uint64_t kKeptReaches = 4096;

struct KernelValue {
  double weight = 0;
  double terms = 0;  // The sum of the magnitudes of the polynomial's terms.
};

// Where t is within `slack` of a joint, either piece may be the one that is evaluated.
KernelValue cubic_kernel(double t, double a, double slack) {
  const double far = t + slack;
  const double inner = (std::abs(a + 2) * far + std::abs(a + 3)) * far * far + 1;
  const double outer = std::abs(a) * (((far + 5) * far + 8) * far + 4);
  const double terms = std::max(t - slack <= 1 ? inner : 0, far >= 1 ? outer : 0);
  if (t <= 1) return {((a + 2) * t - (a + 3)) * t * t + 1, terms};
  return {t < 2 ? a * (t - 1) * (t - 2) * (t - 2) : 0, terms};
}

// K, as the bound needs it.
struct Filter {
  Filter(const ResizeGeometry& geometry, const AxisGeometry& axis)
      : mode(geometry.mode), a(geometry.cubic_coeff_a), lobes(geometry.lobes) {
    if (mode == ResizeMode::cubic) {
      radius = 2;
      slope = 1.5 + std::abs(a);
    } else if (mode == ResizeMode::lanczos) {
      radius = lobes;
      slope = 2;
    } else if (mode == ResizeMode::area) {
      radius = (1 + 1 / axis.scale) / 2;
      slope = 2;  // The cell's ends have errors as its centre has.
    }
  }

  // Linear and area have no terms: they take one rounding. Two sines and their quotient, and R5's
  // own rounding, are within 8 roundings of 2 + 2^-30/u; in float64 that is nearly all the latter.
  [[nodiscard]] KernelValue at(double t, double slack, double unit) const {
    if (mode == ResizeMode::cubic) return cubic_kernel(t, a, slack);
    if (mode == ResizeMode::lanczos) return {lanczos(t, lobes), 2 + (0x1p-33 / unit)};
    return {std::clamp(radius - t, 0.0, std::min((2 * radius) - 1, 1.0))};
  }

  [[nodiscard]] bool has_terms() const {
    return mode == ResizeMode::cubic || mode == ResizeMode::lanczos;
  }

  ResizeMode mode;
  double a;
  int lobes;
  double radius = 1;
  double slope = 1;  // κ ≥ |K′|
};

std::int64_t nearest_sample(double c, NearestMode mode, const AxisGeometry& axis) {
  if (mode == NearestMode::opset10) mode = axis.scale >= 1 ? NearestMode::floor : NearestMode::ceil;
  double index = std::ceil(c);
  if (mode == NearestMode::floor) index = std::floor(c);
  if (mode == NearestMode::round_prefer_floor) index = std::ceil(c - 0.5);
  if (mode == NearestMode::round_prefer_ceil) index = std::floor(c + 0.5);
  return static_cast<std::int64_t>(
      std::clamp(index, 0.0, static_cast<double>(axis.input_length - 1)));
}

struct Directions {
  bool down = true;
  bool up = true;
};

// Which ways honest arithmetic can move a coordinate. With a step of a few bits, such as 3/2, every
// intermediate is a float32, so the only error is that of the rounded scale. Rounding is monotonic,
// so c then moves the way that this error pushes it, or not at all.
Directions directions_of(const AxisGeometry& axis, double index) {
  const double step = axis.step;
  const double extent = static_cast<double>(axis.input_length) + step + 1;
  // The longer formulas have other inexact terms.
  if (axis.roundings != kPlainRoundings || !(step > 0) || axis.output_length > 1 << 22) return {};
  const double units = std::ldexp(step, 22 - std::ilogb(extent));
  if (units != std::floor(units)) return {};
  const double scale = 1 / step;
  const double narrow = static_cast<float>(scale) * step;  // Exact: each has at most 24 bits.
  const double place = index + (axis.start == 0 ? 0 : 0.5);
  return {.down = narrow > 1 || place / scale < place * step || 1 / scale < step,
          .up = narrow < 1 || place / scale > place * step || 1 / scale > step};
}

void include(double value, Neighbourhood& near) {
  if (std::isfinite(value)) {
    near.low = std::min(near.low, value);
    near.high = std::max(near.high, value);
  } else {
    near.all_finite = false;
  }
}

}  // namespace

ElementType working_type(ElementType input, ElementType output) {
  const TypeFacts from = facts_of(part_type(input));
  const TypeFacts to = facts_of(part_type(output));
  if (!to.is_float()) return from.is_float() ? part_type(input) : ElementType::float32;
  return part_type(from.is_float() && from.precision < to.precision ? input : output);
}

std::optional<ResizeGeometry> with_idle_passes(ResizeGeometry geometry) {
  // With so few bits in a, the polynomials are exact at whole numbers.
  const double scaled = std::ldexp(geometry.cubic_coeff_a, 8);
  if (scaled == std::floor(scaled) && std::abs(scaled) < 0x1p16) return {};
  for (AxisGeometry& axis : geometry.axes) axis.resized = true;
  geometry.copies = false;
  return geometry;
}

RoundingBound::RoundingBound(ResizeGeometry geometry, ElementType working, Edge edge)
    : geometry_(std::move(geometry)),
      edge_(edge),
      working_(facts_of(working)),
      wide_(working_.bits < 32 ? facts_of(ElementType::float32) : working_),
      unit_(unit_of(working_)),
      wide_unit_(unit_of(wide_)),
      // float16's subnormals are ordinary data. Those of wider ranges may be flushed to zero.
      underflow_(std::ldexp(working == ElementType::float16 ? unit_ : 1, working_.min_exponent)),
      greatest_(std::ldexp(2 - 2 * unit_, 1 - working_.min_exponent)),
      reaches_(geometry_.axes.size()) {}

const Reach& RoundingBound::reach(std::size_t axis, std::int64_t j) {
  std::vector<Reach>& kept = reaches_[axis];
  if (kept.empty()) {
    const auto length = static_cast<std::uint64_t>(geometry_.axes[axis].output_length);
    kept.resize(std::min(std::bit_ceil(length), kKeptReaches));
  }
  Reach& entry = kept[j & (kept.size() - 1)];
  if (entry.j != j) entry = work_out(geometry_.axes[axis], j);
  return entry;
}

Reach RoundingBound::work_out(const AxisGeometry& axis, std::int64_t j) const {
  Reach reach{.j = j, .first = j, .last = j};
  if (!axis.resized) return reach;
  const auto index = static_cast<double>(j);
  const double c = axis.start + index * axis.step;
  // δ. The second term is the error of the line above.
  const double drift = axis.roundings == 0
                           ? 0
                           : (gamma(wide_unit_, axis.roundings) + gamma(0x1p-53, 4)) *
                                 (axis.extent + index * axis.extent_step);
  const auto end = static_cast<double>(axis.input_length - 1);
  reach.inside = j >= axis.inside_begin && j < axis.inside_end;
  // A crop that starts at 0 does so in any arithmetic.
  const bool exact = drift == 0 || (j == 0 && c == 0 && axis.output_length > 1);
  reach.doubtful = geometry_.crops && !exact && std::min(std::abs(c), std::abs(c - end)) <= drift;
  if (!reach.inside && !reach.doubtful) {
    reach.first = reach.last = 0;
  } else if (!(drift <= end + 1)) {
    // The coordinate has no digit left, as with an enormous roi.
    reach.first = 0;
    reach.last = axis.input_length - 1;
    reach.shift = kInfinity;
  } else if (geometry_.mode == ResizeMode::nearest) {
    const Directions may_move = directions_of(axis, index);
    reach.first = nearest_sample(may_move.down ? c - drift : c, geometry_.nearest_mode, axis);
    reach.last = nearest_sample(may_move.up ? c + drift : c, geometry_.nearest_mode, axis);
  } else {
    weigh(axis, c, drift, reach);
  }
  return reach;
}

void RoundingBound::weigh(const AxisGeometry& axis, double c, double drift, Reach& reach) const {
  const Filter filter(geometry_, axis);
  const double g = geometry_.antialias ? std::min(axis.scale, 1.0) : 1;
  const double radius = filter.radius;
  const double slope = filter.slope;
  const double argument_error = gamma(wide_unit_, 4) * radius;  // Of g·|k − c|, given c.
  const double slack = g * drift + argument_error;
  reach.first = static_cast<std::int64_t>(std::ceil(c - (radius + slack) / g));
  reach.last = static_cast<std::int64_t>(std::floor(c + (radius + slack) / g));

  double sum = 0;
  double size = 0;
  double taps = 0;
  double noise = 0;
  for (std::int64_t k = reach.first; k <= reach.last; ++k) {
    if (geometry_.exclude_outside && (k < 0 || k >= axis.input_length)) continue;
    const double t = g * std::abs(static_cast<double>(k) - c);
    const KernelValue kernel = filter.at(t, slack, wide_unit_);
    sum += kernel.weight;
    size += std::abs(kernel.weight);
    taps += 1;
    noise += slope * argument_error +
             (filter.has_terms() ? gamma(wide_unit_, 8) * kernel.terms : wide_unit_);
  }
  const double shift = taps * slope * g * drift;
  // Adding the weights up, and dividing by that sum or multiplying by its reciprocal.
  const double summing = gamma(wide_unit_, taps + 1) * (size + shift + noise);
  const double least_sum = std::abs(sum) - shift - noise - summing;
  if (!(least_sum > 0)) {
    reach.shift = kInfinity;
    return;
  }
  reach.gain = size / std::abs(sum);
  // |w′/s′ − w/s| summed over the taps is at most Σ|w′ − w|·(1 + G)/|s′|. Where every tap counts
  // and g = 1, the sum is 1 at any coordinate.
  const bool sum_is_one = g == 1 && filter.mode <= ResizeMode::cubic &&
                          taps == static_cast<double>(reach.last - reach.first + 1);
  reach.shift = sum_is_one ? shift : shift * (1 + reach.gain) / least_sum;
  reach.noise = (noise + summing) * (1 + reach.gain + reach.shift) / least_sum;
}

void RoundingBound::gather(const Tensor& input, std::size_t depth, std::int64_t offset,
                           Neighbourhood& near) const {
  const Span& span = spans_[depth];
  for (std::int64_t k = span.first; k <= span.last; ++k) {
    const std::int64_t sample =
        k >= 0 && k < span.length ? k : conventions::sample_beyond(k, span.length, edge_);
    if (sample < 0) {
      include(0, near);
    } else if (depth == 0) {
      include(input.value(offset + sample * span.stride), near);
    } else {
      gather(input, depth - 1, offset + sample * span.stride, near);
    }
  }
}

double RoundingBound::counted_terms(double terms) const {
  // More terms than this are added pass by pass. All at once, they would leave no digit to judge.
  constexpr double kLongestJointSum = 4096;
  double by_passes = 0;
  for (const Span& span : spans_) by_passes += static_cast<double>(span.last - span.first + 1);
  return std::min(terms, std::max(by_passes, kLongestJointSum));
}

// A term meets at most 4 roundings for each axis, 1 for each other term, and 2 conversions. One
// more covers the answer's own rounding.
double RoundingBound::working_roundings(double terms) const {
  constexpr double kLongestNarrowSum = 16;
  terms = working_.bits >= 32 ? counted_terms(terms) : std::min(terms, kLongestNarrowSum);
  return terms + 4 * static_cast<double>(spans_.size()) + 2;
}

// θ. What a 16-bit type does not sum, float32 does.
double RoundingBound::arithmetic_error(double terms) const {
  const double own = gamma(unit_, working_roundings(terms));
  return working_.bits >= 32 ? own : own + (1 + own) * gamma(wide_unit_, counted_terms(terms));
}

Neighbourhood RoundingBound::at(const Tensor& input, std::int64_t position) {
  Neighbourhood near{.low = kInfinity, .high = -kInfinity};
  std::int64_t stride = input.parts();
  std::int64_t offset = stride == 1 ? 0 : position % 2;
  if (stride == 2) position /= 2;
  double gain = 1;     // ΠG
  double shifted = 0;  // Π(G + S) − ΠG
  double noisy = 0;    // Π(G + S + N) − Π(G + S)
  double terms = 1;
  spans_.clear();
  for (std::size_t axis = geometry_.axes.size(); axis-- > 0;) {
    const AxisGeometry& line = geometry_.axes[axis];
    const std::int64_t j = position % line.output_length;
    position /= line.output_length;
    if (line.resized) {
      const Reach& each = reach(axis, j);
      spans_.push_back({each.first, each.last, line.input_length, stride});
      noisy = noisy * (each.gain + each.shift + each.noise) + (gain + shifted) * each.noise;
      shifted = shifted * (each.gain + each.shift) + gain * each.shift;
      gain *= each.gain;
      terms *= static_cast<double>(each.last - each.first + 1);
      near.inside &= each.inside;
      near.may_be_inside &= each.inside || each.doubtful;
      near.may_be_outside |= !each.inside || each.doubtful;
    } else {
      offset += j * stride;
    }
    stride *= line.input_length;
  }
  if (spans_.empty()) {
    include(input.value(offset), near);
  } else {
    gather(input, spans_.size() - 1, offset, near);
  }
  if (near.low > near.high) near.low = near.high = 0;
  if (geometry_.copies || !near.inside) return near;

  const Quantization& from = geometry_.input_quantization;
  const Quantization& to = geometry_.output_quantization;
  const double ratio = from.scale / to.scale;
  const double largest =
      std::max(-near.low, near.high) + std::abs(static_cast<double>(from.zero_point));
  const double total = gain + shifted + noisy;
  // R8 multiplies by σ, divides by σ′, and adds the two zero points.
  const bool rescales =
      from.scale != 1 || to.scale != 1 || from.zero_point != 0 || to.zero_point != 0;
  const double scaling = rescales ? gamma(unit_, 6) : 0;
  const double arithmetic = arithmetic_error(terms);
  const double operations = 2 * terms * static_cast<double>(spans_.size() + 1);
  const double error = (near.high / 2 - near.low / 2) * shifted +
                       largest * (noisy + total * (arithmetic + scaling + arithmetic * scaling)) +
                       underflow_ * (operations * total + terms * largest);
  near.bound = error * ratio + scaling * std::abs(static_cast<double>(to.zero_point));
  // k roundings of variance u²/3 take the place of their worst case, γₖ(u). All else stays whole.
  const double roundings = working_roundings(terms);
  const double saved = gamma(unit_, roundings) - unit_ * std::sqrt(roundings / 3);
  near.deviation = near.bound - largest * total * saved * ratio;
  near.may_overflow =
      !(std::max(total * largest * (1 + arithmetic), (near.high - near.low) * total) <= greatest_);
  if (std::isnan(near.bound)) near.bound = kInfinity;
  return near;
}

}  // namespace halfpixel::diagnose
