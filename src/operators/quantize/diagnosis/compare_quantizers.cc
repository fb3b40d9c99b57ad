// A quantizer is a staircase over the floats in their order. Halving a range until both quantizers
// stay on one step throughout finds every threshold of either, in at most 32 evaluations each.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <string>

#include "arithmetic/rounding.h"
#include "arithmetic/small_float.h"
#include "core/float_environment.h"
#include "halfpixel/explain.h"
#include "operators/quantize/conventions/formula.h"
#include "operators/quantize/conventions/profiles.h"

namespace halfpixel {
namespace {

using conventions::Choices;

constexpr std::uint32_t kSign = 0x80000000;
constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr std::int64_t kNanPatterns = (std::int64_t{1} << 24) - 2;

// Floats in rising order have consecutive ranks: −0 has −1, and +0 has 0.
std::int64_t rank_of(float x) {
  const auto bits = std::bit_cast<std::uint32_t>(x);
  return bits < kSign ? std::int64_t{bits} : -1 - std::int64_t{bits - kSign};
}

float float_at(std::int64_t rank) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(rank < 0 ? kSign - 1 - rank : rank));
}

bool same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

// Between two inputs of one sign that have equal steps, all inputs have that step.
struct Step {
  std::uint64_t bits = 0;
  double stretch = 0;  // Tells apart the places that give those bits.
  bool wrapped = false;

  [[nodiscard]] bool equals(const Step& other) const {
    return bits == other.bits && same(stretch, other.stretch);
  }
};

class Quantizer {
 public:
  Quantizer(const QuantizeSpec& spec, const Choices& choices, double scale, double zero_point)
      : formula_(spec, choices),
        type_(facts_of(spec.output_type)),
        parameters_{scale, zero_point},
        wraps_(keeps_low_bits(choices.output.overflow)) {
    // From here on, the level is a multiple of the count of the type's values.
    const auto precision = choices.quantizer.precision.value_or(conventions::Precision::float32);
    settled_ = std::ldexp(1.0, facts_of(type_of(precision)).precision - 1 + type_.bits);
    if (choices.output.overflow == conventions::Overflow::int32_wrap) settled_ = 0x1p32;
    if (choices.output.clamps_first) settled_ = std::ldexp(1.0, type_.bits);  // Or is clamped.
  }

  [[nodiscard]] Step step_at(float x) const {
    if (!type_.is_int()) return {formula_.bits_of(x, parameters_)};
    const double level = formula_.level_of(x, parameters_[0], parameters_[1]);
    const std::uint64_t bits = formula_.bits_of_level(level, parameters_[1]);
    if (std::isnan(level)) return {bits, level};
    if (wraps_) {
      const double sum = level + formula_.still_to_add(parameters_[1]);
      return {bits, std::clamp(level, -settled_, settled_),
              sum != conventions::element_value(type_, bits)};
    }
    // The output rises with the level, until an int32 overflows. That changes it at most once more.
    return {bits, std::abs(level) < 0x1p30 ? 0 : std::copysign(1.0, level)};
  }

  [[nodiscard]] double value_of(const Step& step) const {
    return conventions::element_value(type_, step.bits);
  }

 private:
  conventions::QuantizeFormula formula_;
  TypeFacts type_;
  std::array<double, 2> parameters_;
  bool wraps_;
  double settled_ = 0;
};

class Comparison {
 public:
  Comparison(const Quantizer& first, const Quantizer& second) : quantizers_{first, second} {}

  // Ranges are added in rising order.
  void add(float low, float high) {
    const Point start = point_at(low);
    record(start.rank, start);
    if (rank_of(high) > start.rank) add_after(start, point_at(high));
  }

  std::vector<QuantizerDifference> finish() && {
    const auto [first, second] = point_at(kNan).steps;
    if (first.bits != second.bits) {
      found_.push_back({kNan, kNan, kNanPatterns, quantizers_[0].value_of(first),
                        quantizers_[1].value_of(second)});
    }
    return std::move(found_);
  }

 private:
  struct Point {
    std::int64_t rank = 0;
    std::array<Step, 2> steps{};
  };

  [[nodiscard]] Point point_at(float x) const {
    return {rank_of(x), {quantizers_[0].step_at(x), quantizers_[1].step_at(x)}};
  }

  // The inputs above `low`, up to and including `high`.
  void add_after(const Point& low, const Point& high) {
    Point middle{low.rank + ((high.rank - low.rank) / 2), low.steps};
    bool level = true;
    for (std::size_t i = 0; i < 2 && middle.rank > low.rank; ++i) {
      if (low.steps[i].equals(high.steps[i])) continue;
      middle.steps[i] = quantizers_[i].step_at(float_at(middle.rank));
      level = false;
    }
    if (level) {
      record(low.rank + 1, high);
    } else {
      add_after(low, middle);
      add_after(middle, high);
    }
  }

  // All inputs from `start` to the point have its steps.
  void record(std::int64_t start, const Point& end) {
    const auto& [first, second] = end.steps;
    if (first.bits == second.bits) return;
    const QuantizerDifference next{float_at(start), float_at(end.rank), end.rank - start + 1,
                                   quantizers_[0].value_of(first), quantizers_[1].value_of(second)};
    const bool wrapped = first.wrapped || second.wrapped;
    if (!extend(next, wrapped)) {
      if (std::ssize(found_) >= most_) {
        throw Error("compare_quantizers: they differ on more than " + std::to_string(most_) +
                    " intervals, which is all that max_bytes allows");
      }
      found_.push_back(next);
    }
    last_wrapped_ = wrapped;
  }

  // A wrapped output has some 10^8 steps, so those that touch are joined whatever their values.
  bool extend(const QuantizerDifference& next, bool wrapped) {
    if (found_.empty() || rank_of(found_.back().high) + 1 != rank_of(next.low)) return false;
    QuantizerDifference& last = found_.back();
    const bool alike = last.first == next.first && last.second == next.second;
    if (!alike && !(wrapped && last_wrapped_)) return false;
    last = {last.low, next.high, last.count + next.count,
            last.first == next.first ? next.first : kNan,
            last.second == next.second ? next.second : kNan};
    return true;
  }

  std::array<Quantizer, 2> quantizers_;
  std::int64_t most_ = max_bytes() / std::int64_t{sizeof(QuantizerDifference)};
  std::vector<QuantizerDifference> found_;
  bool last_wrapped_ = false;
};

void check_parameters(float scale, std::int64_t zero_point, const TypeFacts& type) {
  if (!std::isfinite(scale) || scale <= 0) {
    throw Error("compare_quantizers: the scale must be positive and finite");
  }
  const std::int64_t lowest = type.is_int() ? type.lowest() : 0;
  const std::int64_t highest = type.is_int() ? type.highest() : 0;
  if (zero_point < lowest || zero_point > highest) {
    throw Error("compare_quantizers: the zero point is " + std::to_string(zero_point) + "; for " +
                std::string(type.name) + " it must be " +
                (type.is_int() ? "from " + std::to_string(lowest) + " to " + std::to_string(highest)
                               : "0"));
  }
}

}  // namespace

std::vector<QuantizerDifference> compare_quantizers(const std::optional<Convention>& first,
                                                    const std::optional<Convention>& second,
                                                    float scale, std::int64_t zero_point,
                                                    ElementType type) {
  const DefaultFloatEnvironment environment;
  const TypeFacts facts = facts_of(type);
  if (facts.is_int() ? facts.bits > 16
                     : !facts.is_small_float() || type == ElementType::float8e8m0) {
    throw TypeError("compare_quantizers: the type is " + std::string(facts.name) +
                    "; it must be one that QuantizeLinear writes");
  }
  check_parameters(scale, zero_point, facts);
  // Whole vectors, since a package may treat the elements after the last one otherwise.
  const QuantizeSpec spec =
      read_quantize({ElementType::float32, {1024}}, {ElementType::float32}, TensorLayout{type}, {});
  const auto quantizer = [&](const std::optional<Convention>& like) {
    const Choices choices = like ? conventions::choices_for(*like, spec) : Choices{};
    if (like && like->definition().profile != nullptr) {
      const std::array<const void*, 2> parameters{&scale, &zero_point};
      conventions::ValueGuard(*like->definition().profile, spec, false).check(nullptr, parameters);
    }
    return Quantizer(spec, choices, scale, static_cast<double>(zero_point));
  };

  // 0/0 and ∞/∞ can put NaN at either end of a sign's range, but never at both.
  Comparison comparison(quantizer(first), quantizer(second));
  comparison.add(-kInfinity, -0.0F);
  comparison.add(0.0F, kInfinity);
  return std::move(comparison).finish();
}

}  // namespace halfpixel
