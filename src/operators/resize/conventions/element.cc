#include "operators/resize/conventions/element.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cmath>
#include <ranges>

#include "arithmetic/floating.h"
#include "arithmetic/ratio.h"

namespace halfpixel::conventions {
namespace {

template <class Item>
using PerPass = boost::container::small_vector<Item, 4>;

// top · 2^exponent, over a denominator that is kept apart; unless `special` is NaN or infinite.
struct Exact {
  BigInt top = 0;
  int exponent = 0;
  double special = 0;

  static Exact of(const BinaryNumber& number) {
    if (number.kind == BinaryNumber::Class::nan) return {.special = NAN};
    if (number.kind == BinaryNumber::Class::infinite) {
      return {.special = number.negative ? -HUGE_VAL : HUGE_VAL};
    }
    const BigInt size(static_cast<std::uint64_t>(number.magnitude));
    return {number.negative ? -size : size, number.exponent};
  }

  [[nodiscard]] bool is_finite() const { return special == 0; }
  [[nodiscard]] Ratio over(const BigInt& bottom) const {
    return Ratio{top, bottom}.scaled(exponent);
  }

  void add(Exact term) {
    special += term.special;
    if (term.top == 0) return;
    if (top == 0) exponent = term.exponent;
    if (term.exponent < exponent) {
      std::swap(top, term.top);
      std::swap(exponent, term.exponent);
    }
    if (term.exponent != exponent) term.top *= BigInt(1) << (term.exponent - exponent);
    top += term.top;
  }
};

class Element {
 public:
  Element(const ResizeModel& model, const std::byte* input, std::int64_t position)
      : model_(model), form_(model.form_at(position)), origin_(input), reads_(model.passes.size()) {
    for (std::size_t axis = model.output_shape.size(); axis-- > 0;) {
      const std::int64_t index = position % model.output_shape[axis];
      position /= model.output_shape[axis];
      const auto pass = std::ranges::find(model.passes, axis, &Pass::axis);
      if (pass == model.passes.end()) {
        origin_ += index * model.input_strides[axis];
      } else {
        reads_[static_cast<std::size_t>(pass - model.passes.begin())] = {
            pass->table->at(index), index, model.input_strides[axis]};
      }
    }
  }

  [[nodiscard]] bool is_outside() const {
    return std::ranges::any_of(reads_, [](const Read& read) { return read.taps.outside; });
  }

  [[nodiscard]] std::uint64_t copied_bits() const {
    const std::byte* sample = origin_;
    for (const Read& read : reads_) sample = read.address(sample, 0);
    return model_.input_bits(sample);
  }

  // Before any rounding between passes. With `zero` taken from each sample.
  [[nodiscard]] Sum estimate(double zero = 0) const {
    return estimate(reads_.size(), origin_, zero);
  }

  [[nodiscard]] double floating_sum() const {
    if (!model_.is_joint() || reads_.empty()) return by_passes(reads_.size(), origin_).value();
    std::optional<Floating> sum;
    PerPass<Floating> weights(reads_.size(), number(0));
    add_jointly(reads_.size(), origin_, weights, sum);
    if (!sum) return 0;
    double count = 1;
    for (const Read& read : std::views::reverse(reads_)) {
      count *= static_cast<double>(read.count());
      if (form_ == SumForm::mean_by_axis) sum = *sum / number(static_cast<double>(read.count()));
    }
    return (form_ == SumForm::mean ? *sum * (1 / number(count)) : *sum).value();
  }

  // In the units of the output stage.
  [[nodiscard]] BinaryNumber exact_sum() const {
    BigInt bottom = 1;
    const Exact sum = exactly(reads_.size(), origin_, bottom);
    if (!sum.is_finite()) return binary_of(sum.special);
    BinaryNumber number =
        Ratio{sum.top * model_.ratio->top, bottom * model_.ratio->bottom}.binary();
    number.exponent += sum.exponent;
    return number;
  }

  [[nodiscard]] std::uint64_t requantized_bits(Scales scales) const {
    BigInt bottom = 1;
    const Exact sum = exactly(reads_.size(), origin_, bottom);
    const double whole = Ratio{sum.top}.scaled(std::max(sum.exponent, 0)).nearest();
    if (std::abs(whole) >= 0x1p53) {
      throw Error("resize: its sums need over 53 bits, which no scaling takes; give weight_bits");
    }
    scales.count = Ratio{bottom}.scaled(std::max(-sum.exponent, 0)).nearest();
    return requantized(whole, scales, model_.choices, model_.to, model_.output.zero_point());
  }

 private:
  struct Read {
    Taps taps;
    std::int64_t index = 0;
    std::int64_t stride = 0;

    [[nodiscard]] std::size_t count() const { return taps.samples.size(); }
    [[nodiscard]] const std::byte* address(const std::byte* origin, std::size_t tap) const {
      return origin + taps.samples[tap] * stride;
    }
  };

  // Each function below takes the number of passes to apply, from the first.

  [[nodiscard]] Sum estimate(std::size_t passes, const std::byte* origin, double zero) const {
    if (passes == 0) {
      const double value = model_.sample(origin) - zero;
      return {value, std::abs(value)};
    }
    const Read& read = reads_[passes - 1];
    Sum sum;
    for (std::size_t tap = 0; tap < read.count(); ++tap) {
      const Sum inner = estimate(passes - 1, read.address(origin, tap), zero);
      sum.value += read.taps.weights[tap] * inner.value;
      sum.magnitude += std::abs(read.taps.weights[tap]) * inner.magnitude;
    }
    return sum;
  }

  [[nodiscard]] Floating number(double value) const {
    return {value, model_.choices.sums.precision};
  }

  [[nodiscard]] Floating by_passes(std::size_t passes, const std::byte* origin) const {
    if (passes == 0) return number(model_.sample(origin));
    const Read& read = reads_[passes - 1];
    if (read.count() == 0) return number(0);
    const auto x = [&](std::size_t tap) {
      const Floating inner = by_passes(passes - 1, read.address(origin, tap));
      return passes > 1 ? number(model_.between(inner.value())) : inner;
    };
    const auto w = [&](std::size_t tap) { return number(read.taps.weights[tap]); };

    if (form_ == SumForm::difference && read.count() == 2) {
      const Floating first = x(0);
      return first + (x(1) - first) * w(1);
    }
    const std::size_t rounded =
        read.count() > 1 && rounds_second_product(form_, passes - 1) ? 1 : 0;
    Floating sum = x(rounded) * w(rounded);
    for (std::size_t tap = 0; tap < read.count(); ++tap) {
      if (tap == rounded) continue;
      sum = is_fused(form_) ? fused(x(tap), w(tap), sum) : sum + x(tap) * w(tap);
    }
    return sum;
  }

  void add_jointly(std::size_t passes, const std::byte* origin, PerPass<Floating>& weights,
                   std::optional<Floating>& sum) const {
    if (passes == 0) {
      const Floating x = number(model_.sample(origin));
      const bool chain = form_ == SumForm::joint_chain;
      Floating product = chain ? x : number(1);
      for (const Floating& weight : weights) product = product * weight;
      if (!chain) product = product * x;
      sum = sum ? *sum + product : product;
      return;
    }
    const Read& read = reads_[passes - 1];
    for (std::size_t tap = 0; tap < read.count(); ++tap) {
      weights[passes - 1] = number(form_ >= SumForm::mean ? 1 : read.taps.weights[tap]);
      add_jointly(passes - 1, read.address(origin, tap), weights, sum);
    }
  }

  [[nodiscard]] Exact exact_sample(const std::byte* element) const {
    if (model_.input_scale) return Exact::of(binary_of(model_.sample(element)));
    Exact sample = Exact::of(decode_bits(model_.from, model_.input_bits(element)));
    if (model_.sample_zero != 0) sample.top -= model_.sample_zero;
    return sample;
  }

  [[nodiscard]] Exact rounded_between(const Exact& sum, const BigInt& bottom) const {
    const BetweenPasses& between = model_.between;
    if (!sum.is_finite()) return sum;
    if (!between.bits) {
      const TypeFacts type = facts_of(type_of(between.precision));
      return Exact::of(
          decode_bits(type, encode_float(type, sum.over(bottom).binary(), between.rounding)));
    }
    return saturated(sum.over(bottom).scaled(*between.bits).rounded(between.rounding),
                     *between.bits);
  }

  [[nodiscard]] Exact saturated(BigInt units, int bits) const {
    const BetweenPasses& between = model_.between;
    if (between.saturation) units = between.saturation_in<BigInt>(bits)(units);
    return {std::move(units), -bits};
  }

  // The first pass as it is rounded, where doubles can tell. The error's factor has room for the
  // rounding of the interval's ends. Fixed-point sums below 2^53 do not round.
  [[nodiscard]] std::optional<Exact> first_pass_in_doubles(const std::byte* origin) const {
    const std::optional<int> bits = model_.between.bits;
    if (!bits || !model_.whole_samples || model_.from.bits > 32) return {};
    const auto [value, magnitude] = estimate(1, origin, 0);
    const std::optional<int> weight_bits = model_.passes[0].table->fraction_bits();
    const bool is_exact = weight_bits && std::ldexp(magnitude, *weight_bits) < 0x1p52;
    const double error = is_exact ? 0 : model_.error_factor(1) * magnitude;
    const double unit = std::ldexp(1, *bits);
    const double low = round_whole((value - error) * unit, model_.between.rounding);
    const double high = round_whole((value + error) * unit, model_.between.rounding);
    if (low != high || !(std::abs(low) < 0x1p52)) return {};
    return saturated(static_cast<std::int64_t>(low), *bits);
  }

  // What the next pass reads.
  [[nodiscard]] Exact passed_on(std::size_t passes, const std::byte* origin, BigInt& bottom) const {
    bottom = 1;
    if (passes == 0 || !model_.between.rounds()) return exactly(passes, origin, bottom);
    if (passes == 1) {
      if (std::optional<Exact> quick = first_pass_in_doubles(origin)) return std::move(*quick);
    }
    BigInt own = 1;
    const Exact sum = exactly(passes, origin, own);
    return rounded_between(sum, own);
  }

  // Sets `bottom` to the denominator of the result, which does not depend on the origin.
  [[nodiscard]] Exact exactly(std::size_t passes, const std::byte* origin, BigInt& bottom) const {
    if (passes == 0) return exact_sample(origin);
    const Read& read = reads_[passes - 1];
    const AxisTable& table = *model_.passes[passes - 1].table;
    Exact sum;
    for (std::size_t tap = 0; tap < read.count(); ++tap) {
      Exact term = passed_on(passes - 1, read.address(origin, tap), bottom);
      const Ratio weight = table.exact_weight(read.index, tap);
      term.top *= weight.top;
      if (!term.is_finite()) term.special *= weight.top.sign();
      bottom *= weight.bottom;
      if (const auto bits = model_.product_bits; bits && passes == reads_.size()) {
        term = {term.over(bottom).scaled(*bits).rounded(Rounding::floor), -*bits, term.special};
        bottom = 1;
      }
      sum.add(std::move(term));
    }
    return sum;
  }

  const ResizeModel& model_;
  SumForm form_;
  const std::byte* origin_;  // Index 0 of each resized axis.
  PerPass<Read> reads_;
};

bool rounds_on_the_way(const ResizeModel& model) {
  return model.between.rounds() || model.product_bits;
}

}  // namespace

Certifier::Certifier(const ResizeModel& model)
    : model_(model),
      error_factor_(model.error_factor(model.passes.size()) * model.rounded_ratio),
      underflow_(underflow(model) * std::max(1.0, model.rounded_ratio)),
      denominator_(model.denominator(model.passes.size()) * model.ratio_denominator) {
  if (!std::isnormal(error_factor_)) underflow_ = HUGE_VAL;
}

// Each loses less than 2^-1074, and the gains of all passes times the taps are far below 2^170.
// Samples of other types are 2^-149 or more, which no weight of a filter brings down that far.
double Certifier::underflow(const ResizeModel& model) {
  return model.from.is_float() && model.from.bits == 64 ? 0x1p-900 : 0;
}

std::uint64_t element_bits(const ResizeModel& model, const std::byte* input,
                           std::int64_t position) {
  const Element element(model, input, position);
  if (element.is_outside()) return model.fill_bits(position);
  if (model.copies) return element.copied_bits();
  if (model.is_floating()) return model.output.encode(model.finish(element.floating_sum()));
  if (model.scales) return element.requantized_bits(*model.scales);
  if (!rounds_on_the_way(model)) {
    const auto [value, magnitude] = element.estimate();
    if (const auto bits = Certifier(model)(value, magnitude)) return *bits;
  }
  return model.output.encode(element.exact_sum());
}

Sum element_sum(const ResizeModel& model, const std::byte* input, std::int64_t position) {
  const Element element(model, input, position);
  if (element.is_outside()) {
    return {model.fill_value(position), std::abs(model.fill_value(position))};
  }
  const Sum estimate = element.estimate(static_cast<double>(model.sum_zero));
  double value = estimate.value * model.rounded_ratio;
  if (model.is_floating()) {
    value = model.finish(element.floating_sum());
  } else if (rounds_on_the_way(model) || !std::isfinite(value)) {
    constexpr TypeFacts kFloat64 = facts_of(ElementType::float64);
    value = value_of(kFloat64, encode_float(kFloat64, element.exact_sum()));
  }
  return {model.in_steps(value), model.in_steps(estimate.magnitude * model.rounded_ratio)};
}

}  // namespace halfpixel::conventions
