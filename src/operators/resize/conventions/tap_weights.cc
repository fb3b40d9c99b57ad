#include "operators/resize/conventions/tap_weights.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include "operators/resize/geometry/sampling.h"

namespace halfpixel::conventions {
namespace {

bool is_support(Window window) {
  return window == Window::support || window == Window::support_reciprocal;
}

std::int64_t modulo(std::int64_t value, std::int64_t period) {
  return (value % period + period) % period;
}

// Keys' cubic at a distance below 1, and from 1 to 2.
template <class Real>
Real near_cubic(Real d, Real a) {
  return ((a + 2) * d - (a + 3)) * d * d + 1;
}

template <class Real>
Real far_cubic(Real d, Real a, CubicFormula formula) {
  return formula == CubicFormula::factored ? (((d - 5) * d + 8) * d - 4) * a
                                           : ((a * d - 5 * a) * d + 8 * a) * d - 4 * a;
}

std::array<Floating, 4> cubic_weights(Floating t, Floating a, CubicFormula formula) {
  if (formula == CubicFormula::products) {
    return {a * (t - 1) * (t - 1) * t, near_cubic(t, a), (((-a - 2) * t + (2 * a + 3)) * t - a) * t,
            -a * t * t * (t - 1)};
  }
  if (formula == CubicFormula::powers) {
    const Floating square = t * t;
    const Floating cube = square * t;
    return {a * (cube - 2 * square + t), (a + 2) * cube - (a + 3) * square + 1,
            -(a + 2) * cube + (2 * a + 3) * square - a * t, -a * cube + a * square};
  }
  std::array weights{far_cubic(t + 1, a, formula), near_cubic(t, a), near_cubic(1 - t, a),
                     far_cubic(2 - t, a, formula)};
  if (formula == CubicFormula::complement) weights[3] = 1 - weights[0] - weights[1] - weights[2];
  return weights;
}

}  // namespace

std::int64_t sample_beyond(std::int64_t k, std::int64_t n, Edge edge) {
  switch (edge) {
    case Edge::clamp: break;
    case Edge::zero: return kNoSample;
    case Edge::wrap: return modulo(k, n);
    case Edge::reflect: return n == 1 ? 0 : n - 1 - std::abs(modulo(k, 2 * n - 2) - (n - 1));
    case Edge::symmetric: return std::min(modulo(k, 2 * n), modulo(-1 - k, 2 * n));
  }
  return std::clamp<std::int64_t>(k, 0, n - 1);
}

TapWeights::TapWeights(const ResizeSpec& spec, std::size_t axis, const Choices& choices,
                       const AxisCoordinates& coordinates)
    : choices_(choices.weights),
      length_(spec.axes[axis].input_length),
      mode_(spec.mode),
      lobes_(spec.lobes),
      excludes_outside_(spec.exclude_outside),
      shares_precision_(choices.coordinates.precision == choices.weights.precision),
      a_(Ratio::of(spec.cubic_coeff_a)),
      scale_(Ratio::of(spec.axes[axis].scale).nearest()),
      reach_(Ratio::of(spec.reach(spec.axes[axis]))) {
  const bool is_area = mode_ == ResizeMode::area;
  const bool widens = (spec.antialias || is_area) && spec.axes[axis].scale < 1;
  if (widens) narrowing_ = Ratio::of(spec.axes[axis].scale);
  const Precision precision = choices_.precision;
  if (!is_area || (precision == Precision::exact && choices_.area_form >= AreaForm::trimmed)) {
    choices_.area_form = AreaForm::overlap;
  }
  if (precision == Precision::exact) return;
  const bool has_support = spec.antialias || is_area ||
                           (mode_ == ResizeMode::lanczos && choices_.window != Window::phase);
  if (has_support && !is_support(choices_.window)) choices_.window = Window::support;
  const Floating step = widens ? coordinates.step_in(precision) : Floating(1, precision);
  Floating reach = (mode_ == ResizeMode::lanczos ? lobes_
                    : mode_ == ResizeMode::cubic ? 2
                                                 : 1) *
                   step;
  if (is_area) {
    reach = choices_.area_form == AreaForm::centres ? 0.5 * step
                                                    : 0.5 * coordinates.step_in(precision) + 0.5;
  }
  floating_ = {step.with(a_.nearest(precision)), reach, 1 / step, 1 / scale_};
}

double TapWeights::most_taps() const {
  return 2 + (2 * (floating_ ? floating_->reach.value() : reach_.nearest()));
}

bool TapWeights::clamps_coordinate() const {
  return mode_ == ResizeMode::linear && narrowing_.top == narrowing_.bottom &&
         (choices_.window == Window::clamped || choices_.window == Window::halved);
}

// Takes consecutive taps. Returns the sum of the weights that count, in their order.
template <class Weight>
Weight TapWeights::fold_edges(std::vector<Tap<Weight>>& taps, Weight zero) const {
  const auto outside = [&](const Tap<Weight>& tap) {
    return tap.sample < 0 || tap.sample >= length_;
  };
  const bool at_edge = !taps.empty() && (outside(taps.front()) || outside(taps.back()));
  if (at_edge && excludes_outside_) std::erase_if(taps, outside);
  Weight sum = std::move(zero);
  for (const Tap<Weight>& tap : taps) sum += tap.weight;
  if (!at_edge || excludes_outside_) return sum;

  // R7 looks at a sample's whole weight, so exact weights are always merged.
  const bool merges = choices_.window == Window::merged || is_support(choices_.window) ||
                      (!floating_ && !choices_.bits);
  if (!merges) {
    for (Tap<Weight>& tap : taps) {
      if (outside(tap)) tap.sample = sample_beyond(tap.sample, length_, choices_.edge);
    }
    return sum;
  }
  // A sample's own weight comes first, and those from beyond the edge follow in their order.
  const auto beyond = std::ranges::stable_partition(taps, std::not_fn(outside));
  for (Tap<Weight>& tap : beyond) tap.sample = sample_beyond(tap.sample, length_, choices_.edge);
  std::ranges::stable_sort(taps, {}, &Tap<Weight>::sample);
  auto last = taps.begin();
  for (auto tap = last + 1; tap != taps.end(); ++tap) {
    if (tap->sample == last->sample) {
      last->weight += tap->weight;
    } else {
      *++last = *tap;
    }
  }
  taps.erase(last + 1, taps.end());
  return sum;
}

void TapWeights::add_filter(BigInt place, const BigInt& bottom,
                            std::vector<Tap<BigInt>>& taps) const {
  // Sample k lies |spacing·k − place| / unit from c, on the scale of the filter.
  const BigInt spacing = narrowing_.top * bottom;
  const BigInt unit = narrowing_.bottom * bottom;
  place *= narrowing_.top;
  const BigInt reach = spacing * reach_.top / reach_.bottom;
  const WholeCubic<BigInt> cubic(unit, a_.top, a_.bottom);
  const auto filter = [&](const BigInt& d) -> BigInt {
    if (mode_ == ResizeMode::lanczos) return lanczos_weight(d, unit, lobes_);
    return mode_ == ResizeMode::cubic ? cubic(d) : unit - d;
  };
  auto k = static_cast<std::int64_t>(floor_divide<BigInt>(place - reach, spacing)) + 1;
  for (BigInt distance = spacing * k - place; distance <= reach; distance += spacing, ++k) {
    taps.push_back({k, filter(abs(distance))});
  }
}

// The cell ends half a sample short of the reach.
void TapWeights::add_areas(const BigInt& place, const BigInt& bottom,
                           std::vector<Tap<BigInt>>& taps) const {
  const BigInt half = reach_.bottom * bottom;  // Of a sample.
  const BigInt centre = 2 * reach_.bottom * place;
  BigInt half_cell = 2 * reach_.top * bottom - half;
  if (choices_.area_form == AreaForm::centres) half_cell = std::max(half_cell, half);
  const BigInt reach = choices_.area_form == AreaForm::centres ? half_cell : half_cell + half;
  auto k = static_cast<std::int64_t>(floor_divide<BigInt>(centre - reach, 2 * half)) + 1;
  for (BigInt distance = 2 * half * k - centre; distance <= reach; distance += 2 * half, ++k) {
    const BigInt overlap = std::min<BigInt>(reach - abs(distance), 2 * std::min(half, half_cell));
    const bool counts = overlap > 0 || choices_.area_form == AreaForm::centres;
    taps.push_back({k, choices_.area_form == AreaForm::overlap ? overlap : BigInt(counts ? 1 : 0)});
  }
}

BigInt TapWeights::exact(const Coordinate& c, std::vector<Tap<BigInt>>& taps) const {
  taps.clear();
  auto [place, bottom] = c.exact();
  if (clamps_coordinate()) {
    if (place < 0) place = 0;
    if (choices_.window == Window::halved && place >= (length_ - 1) * bottom) {
      taps.assign(2, {length_ - 1, 1});
      return 2;
    }
  }
  if (mode_ == ResizeMode::area) {
    add_areas(place, bottom, taps);
  } else {
    add_filter(place, bottom, taps);
  }

  BigInt sum = fold_edges<BigInt>(taps, 0);
  if (sum >= 0) return sum;
  for (Tap<BigInt>& tap : taps) tap.weight = -tap.weight;
  return -sum;
}

void TapWeights::add_neighbours(std::int64_t whole, Floating t, Floating a,
                                std::vector<Tap<Floating>>& taps) const {
  if (mode_ == ResizeMode::cubic) {
    std::int64_t sample = whole - 1;
    for (const Floating& weight : cubic_weights(t, a, choices_.cubic_formula)) {
      taps.push_back({sample++, weight});
    }
    return;
  }
  if (clamps_coordinate() && whole < 0) {
    whole = 0;
    t = t.with(0);
  }
  const std::int64_t last = length_ - 1;
  if (choices_.window == Window::halved && whole >= last) {
    taps.assign(2, {last, t.with(0.5)});
  } else {
    taps.assign({{whole, 1 - t}, {whole + 1, t}});
  }
}

// Of the sample that lies `offset` beyond c.
Floating TapWeights::weight_at(Floating offset, const Constants& constants) const {
  const Floating x = offset * constants.narrowing;
  const Floating d = x.value() < 0 ? -x : x;
  if (mode_ == ResizeMode::lanczos) return d.with(lanczos(d.value(), lobes_));
  if (mode_ == ResizeMode::area) {
    if (choices_.area_form == AreaForm::centres) {
      return d.with(x.value() > -0.5 && x.value() <= 0.5 ? 1 : 0);
    }
    const double most = std::min((2 * constants.reach - 1).value(), 1.0);
    const double overlap = (constants.reach - std::abs(offset.value())).value();
    if (choices_.area_form == AreaForm::touched) return d.with(overlap > 0 ? 1 : 0);
    return d.with(std::clamp(overlap, 0.0, most));
  }
  const bool is_cubic = mode_ == ResizeMode::cubic;
  if (d.value() < 1) return is_cubic ? near_cubic(d, constants.a) : 1 - d;
  return is_cubic && d.value() < 2 ? far_cubic(d, constants.a, choices_.cubic_formula) : d.with(0);
}

// `centre` is c + ½, counted from the sample `origin`.
void TapWeights::add_support(std::int64_t origin, Floating centre, const Constants& constants,
                             std::vector<Tap<Floating>>& taps) const {
  const auto bound = [](Floating place) {
    return static_cast<std::int64_t>(round_whole((place + 0.5).value(), Rounding::floor));
  };
  const std::int64_t end = bound(centre + constants.reach);
  for (std::int64_t k = bound(centre - constants.reach); k < end; ++k) {
    taps.push_back({origin + k, weight_at(static_cast<double>(k) - centre + 0.5, constants)});
  }
}

void TapWeights::add_cell(double c, const Constants& constants,
                          std::vector<Tap<Floating>>& taps) const {
  const double j = std::round(((c + 0.5) * scale_) - 0.5);
  const double start = j * constants.cell;
  const auto last = static_cast<double>(length_ - 1);
  const auto add = [&](double sample, double weight) {
    taps.push_back({static_cast<std::int64_t>(std::min(sample, last)), constants.a.with(weight)});
  };
  if (choices_.area_form == AreaForm::pair) {
    const double first = std::floor(start);
    const double beyond = std::max(constants.a.with(j + 1 - ((first + 1) * scale_)).value(), 0.0);
    add(first, 1 - (beyond - std::floor(beyond)));
    add(first + 1, beyond - std::floor(beyond));
    return;
  }
  constexpr double kLeastShare = 1e-3;
  const double end = start + constants.cell;
  const double width = std::min(constants.cell, last + 1 - start);
  const double after = std::min(std::floor(end), last);
  const double first = std::min(std::ceil(start), after);
  if (first - start > kLeastShare) add(first - 1, (first - start) / width);
  for (auto k = static_cast<std::int64_t>(first); static_cast<double>(k) < after; ++k) {
    add(static_cast<double>(k), 1 / width);
  }
  if (end - after > kLeastShare) add(after, std::min({end - after, 1.0, width}) / width);
}

// sin(πd) is the same but for its sign at every tap, so the division by the sum removes it.
void TapWeights::add_phases(std::int64_t whole, Floating t,
                            std::vector<Tap<Floating>>& taps) const {
  const Floating first = t + (lobes_ - 1);
  Floating sum = t.with(0);
  for (int i = 0; i < 2 * lobes_; ++i) {
    const double distance = (first - i).value();
    const double angle = distance * std::numbers::pi / lobes_;
    const double sine = sine_of_half_turns((first.value() - i) / lobes_);
    const double weight = (i % 2 == 0 ? -sine : sine) / (angle * angle);
    taps.push_back({whole - lobes_ + 1 + i, t.with(std::abs(distance) < 1e-6 ? 1e30 : weight)});
    sum += taps.back().weight;
  }
  for (Tap<Floating>& tap : taps) tap.weight = tap.weight * (1 / sum);
}

PlainTaps TapWeights::plain_support(double c, const Constants& constants, double* weights) const {
  const double centre = c + 0.5;
  const double reach = constants.reach.value();
  // The cast is a floor, since what is negative is cut off.
  const auto bound = [&](double place) {
    return std::clamp<std::int64_t>(static_cast<std::int64_t>(place), 0, length_);
  };
  const auto first = static_cast<std::int32_t>(bound(centre - reach + 0.5));
  const auto count = static_cast<std::int32_t>(bound(centre + reach + 0.5) - first);
  const auto fill = [=, narrowing = constants.narrowing.value()](auto filter) {
    for (std::int32_t i = 0; i < count; ++i)
      weights[i] = filter((first + i - centre + 0.5) * narrowing);
  };
  if (mode_ == ResizeMode::cubic) {
    fill([a = constants.a.value(), formula = choices_.cubic_formula](double x) {
      const double d = std::abs(x);
      return d < 1 ? near_cubic(d, a) : d < 2 ? far_cubic(d, a, formula) : 0;
    });
  } else if (mode_ == ResizeMode::lanczos) {
    fill([lobes = lobes_](double x) { return lanczos(x, lobes); });
  } else if (mode_ == ResizeMode::area) {
    fill([](double x) { return x > -0.5 && x <= 0.5 ? 1.0 : 0.0; });
  } else {
    fill([](double x) { return std::max(1 - std::abs(x), 0.0); });
  }
  const double sum = std::accumulate(weights, weights + count, 0.0);
  if (sum == 0) return {};
  for (std::int32_t i = 0; i < count; ++i) weights[i] /= sum;
  return {first, count};
}

PlainTaps TapWeights::plain(double c, double* weights) const {
  if (!floating_ || std::isnan(c)) return {};
  if (is_support(choices_.window)) {
    const bool is_plain = choices_.precision == Precision::float64 && shares_precision_ &&
                          choices_.window == Window::support && excludes_outside_ &&
                          (mode_ != ResizeMode::area || choices_.area_form == AreaForm::centres);
    return is_plain ? plain_support(c, *floating_, weights) : PlainTaps{};
  }
  const auto whole = static_cast<std::int64_t>(c);
  if (mode_ != ResizeMode::linear || excludes_outside_ || c < 0 || whole + 1 >= length_) return {};
  const Floating t = floating_->a.with(c - static_cast<double>(whole));
  weights[0] = (1 - t).value();
  weights[1] = t.value();
  return {static_cast<std::int32_t>(whole), 2};
}

bool TapWeights::floating(const Coordinate& c, std::vector<Tap<Floating>>& taps) const {
  taps.clear();
  if (!floating_) return false;
  const Floating& a = floating_->a;
  std::int64_t whole = 0;
  Floating t = a;
  if (c.binary) {
    const double below = round_whole(*c.binary, Rounding::floor);
    whole = static_cast<std::int64_t>(below);
    t = a.with(*c.binary - below);
  } else {
    whole = static_cast<std::int64_t>(c.ratio.rounded(Rounding::floor));
    t = a.with(
        Ratio{c.ratio.top - whole * c.ratio.bottom, c.ratio.bottom}.nearest(choices_.precision));
  }

  const Window window = choices_.window;
  if (choices_.area_form >= AreaForm::trimmed) {
    add_cell(c.binary ? *c.binary : c.ratio.nearest(), *floating_, taps);
    return !taps.empty();
  }
  if (mode_ == ResizeMode::lanczos && window == Window::phase) {
    add_phases(whole, t, taps);
  } else if (!is_support(window)) {
    add_neighbours(whole, t, a, taps);
  } else if (c.binary && shares_precision_) {
    add_support(0, a.with(*c.binary) + 0.5, *floating_, taps);
  } else {
    add_support(whole, t + 0.5, *floating_, taps);
  }

  const Floating sum = fold_edges(taps, a.with(0));
  if (sum.value() == 0) return false;
  if (window == Window::support_reciprocal) {
    const Floating reciprocal = 1 / sum;
    for (Tap<Floating>& tap : taps) tap.weight = tap.weight * reciprocal;
  } else if (window == Window::support || excludes_outside_) {
    for (Tap<Floating>& tap : taps) tap.weight = tap.weight / sum;
  }
  return true;
}

}  // namespace halfpixel::conventions
