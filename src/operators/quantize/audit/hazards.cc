#include "operators/quantize/audit/hazards.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "core/float_environment.h"
#include "core/text.h"
#include "operation/tensor_values.h"
#include "operators/quantize/conventions/evaluator.h"
#include "operators/quantize/conventions/profiles.h"

namespace halfpixel::audit {
namespace {

using namespace conventions;

// Other formulas part from Q1 within a few last bits of a tie, or else everywhere.
constexpr int kBitsAroundTie = 4;
constexpr std::int64_t kMostTies = 256;
constexpr std::size_t kMostScales = 8;

bool rounds_zero_point(const Choices& choices) {
  const QuantizerChoices& quantizer = choices.quantizer;
  return quantizer.lowering != Lowering::none ||
         quantizer.zero_point == ZeroPoint::before_rounding ||
         quantizer.zero_point == ZeroPoint::fused;
}

bool ignores_zero_point(const Choices& choices) {
  return choices.quantizer.zero_point == ZeroPoint::ignored;
}

// Throws Error where a profile does not model the node, or the values of its parameters.
Choices choices_on_node(const std::optional<Convention>& convention, QuantizeSpec spec,
                        const std::vector<const void*>& parameters) {
  if (!convention) return {};
  const bool dynamic = parameters.empty();
  const Choices choices = choices_for(*convention, spec, dynamic);
  const Profile* profile = convention->definition().profile;
  if (profile == nullptr || dynamic) return choices;
  // The guard visits every element, and one will do for all that share their parameters.
  for (std::size_t axis = 0; axis < spec.input.shape.size(); ++axis) {
    const auto is_shared = [&](const ParameterSpec& each) { return each.strides[axis] == 0; };
    if (std::ranges::all_of(spec.parameters, is_shared)) spec.input.shape[axis] = 1;
  }
  ValueGuard(*profile, spec, dynamic).check(nullptr, parameters);
  return choices;
}

class Quantizer {
 public:
  Quantizer(const TensorLayout& input, const TensorView& scale,
            const std::optional<TensorView>& zero_point, const QuantizeOptions& options)
      : spec_(read_quantize(input, scale.layout,
                            zero_point ? std::optional(zero_point->layout) : std::nullopt,
                            options)),
        codes_(facts_of(spec_.output_type)),
        scales_(values_of(scale, options)),
        zero_points_(zero_point ? values_of(*zero_point, options)
                                : std::vector<double>(scales_.size())),
        parameters_{scale.data} {
    if (zero_point) parameters_.push_back(zero_point->data);
  }

  [[nodiscard]] Choices choices_of(const std::optional<Convention>& convention) const {
    return choices_on_node(convention, spec_, parameters_);
  }

  // What its parameters make it prone to, whatever the data.
  [[nodiscard]] std::optional<Hazard> hazard(const Choices& expected, const Choices& found) const {
    const auto odd = std::ranges::find_if(zero_points_, [](double z) { return std::fmod(z, 2); });
    if (codes_.is_int() && odd != zero_points_.end() &&
        rounds_zero_point(expected) != rounds_zero_point(found)) {
      return Hazard{.name = "odd-zero-point",
                    .sentence = "the zero point " + number_text(*odd) +
                                " is odd, so every tie goes the other way where it is added "
                                "before the rounding (Q2)"};
    }
    if (std::ranges::count(zero_points_, 0) != std::ssize(zero_points_) &&
        ignores_zero_point(expected) != ignores_zero_point(found)) {
      return Hazard{.name = kIgnoredAttribute,
                    .attribute = "y_zero_point",
                    .sentence = "the zero point is not 0, and is ignored"};
    }
    if (codes_.is_small_float() && !spec_.saturate &&
        expected.output.overflow != found.output.overflow) {
      return Hazard{.name = kIgnoredAttribute,
                    .attribute = "saturate",
                    .sentence = "saturate is 0, but some values that overflow saturate (Q3)"};
    }
    return output_hazard(expected, found);
  }

  // An input near a tie on which two formulas differ.
  [[nodiscard]] std::optional<Hazard> formula_hazard(const Choices& expected,
                                                     const Choices& found) const {
    const Tensor reals(spec_.input.type, {});
    if (!codes_.is_int() || !reals.scalar().is_float() || expected == found) return std::nullopt;
    const Tensor codes(spec_.output_type, {});
    const QuantizeEvaluator first(spec_, expected);
    const QuantizeEvaluator second(spec_, found);
    const std::int64_t stride = 1 + (codes_.highest() - codes_.lowest()) / kMostTies;
    for (std::size_t i = 0; i < std::min(scales_.size(), kMostScales); ++i) {
      const std::array parameters{scales_[i], zero_points_[i]};
      for (std::int64_t code = codes_.lowest(); code < codes_.highest(); code += stride) {
        const double tie = (static_cast<double>(code) + 0.5 - zero_points_[i]) * scales_[i];
        for (int offset = -kBitsAroundTie; offset <= kBitsAroundTie; ++offset) {
          const double x = reals.value_of(encode(reals.scalar(), tie) + offset);
          const std::uint64_t right = first.bits_of(x, parameters);
          const std::uint64_t other = second.bits_of(x, parameters);
          if (right == other || !std::isfinite(x)) continue;
          return Hazard{.name = "quantizer-formula",
                        .sentence =
                            "they divide or round by other formulas, which part near "
                            "ties: at the scale " +
                            number_text(scales_[i]) + ", " + number_text(x) + " gives " +
                            codes.text_of(other) + ", not " + codes.text_of(right)};
        }
      }
    }
    return std::nullopt;
  }

 private:
  // An input far from any tie, in range or just beyond it, that the two turn into other codes.
  [[nodiscard]] std::optional<Hazard> output_hazard(const Choices& expected,
                                                    const Choices& found) const {
    const Tensor reals(spec_.input.type, {});
    if (!codes_.is_int() || codes_.bits > 16 || !reals.scalar().is_float() || scales_.empty() ||
        expected.output == found.output) {
      return std::nullopt;
    }
    const Tensor codes(spec_.output_type, {});
    const QuantizeEvaluator first(spec_, {.output = expected.output});
    const QuantizeEvaluator second(spec_, {.output = found.output});
    const std::array parameters{scales_.front(), zero_points_.front()};
    const double lowest = static_cast<double>(codes_.lowest()) - parameters[1];
    const double highest = static_cast<double>(codes_.highest()) - parameters[1];
    for (const double steps : {0.25, 0.75, -0.25, -0.75, lowest - 2, highest + 2}) {
      const double x = reals.value_of(encode(reals.scalar(), steps * parameters[0]));
      const std::uint64_t right = first.bits_of(x, parameters);
      const std::uint64_t other = second.bits_of(x, parameters);
      if (right == other || !std::isfinite(x / parameters[0])) continue;
      return Hazard{.name = "other-rounding",
                    .sentence = "it rounds or saturates by another rule: at the scale " +
                                number_text(parameters[0]) + ", " + number_text(x) + " gives " +
                                codes.text_of(other) + ", not " + codes.text_of(right)};
    }
    return std::nullopt;
  }

  static std::vector<double> values_of(const TensorView& view, const QuantizeOptions& options) {
    return halfpixel::values_of(Tensor::copy_of(view, "audit: a parameter", options.packing));
  }

  QuantizeSpec spec_;
  TypeFacts codes_;
  std::vector<double> scales_;
  std::vector<double> zero_points_;
  std::vector<const void*> parameters_;
};

// Those that can change a result on finite data, by more than a float's last bits.
Choices telling_part(const Choices& choices, const QuantizeSpec& spec, const Question& question) {
  Choices part{.quantizer = choices.quantizer, .output = choices.output};
  part.output.nan = {};
  part.output.zero_weights_count = false;
  if (spec.operation == QuantizeSpec::Operation::dequantize) {
    part = {.quantizer = {.reals_stored_as = choices.quantizer.reals_stored_as}};
    if (ignores_zero_point(choices)) part.quantizer.zero_point = ZeroPoint::ignored;
    const auto precision = choices.quantizer.precision;
    if (precision == Precision::float16 || precision == Precision::bfloat16) {
      part.quantizer.precision = precision;
    }
    // ONNX gives int32 no zero point but 0, so there x − z cannot wrap.
    if (keeps_low_bits(choices.output.overflow) && spec.input.type != ElementType::int32) {
      part.output.overflow = Overflow::wrap;
    }
  } else if (spec.operation == QuantizeSpec::Operation::fake_quantize && !question.against) {
    part.quantizer.lowering = Lowering::none;  // As in QuantizeLinear, formulas part only at ties.
  }
  return part;
}

}  // namespace

Findings quantizer_doubts(const QuantizeSpec& spec, const std::vector<const void*>& parameters,
                          const Question& question) {
  const DefaultFloatEnvironment environment;
  Findings findings;
  const auto choices_of = [&](const std::optional<Convention>& convention,
                              const std::string& name) -> std::optional<Choices> {
    try {
      return telling_part(choices_on_node(convention, spec, parameters), spec, question);
    } catch (const Error& refusal) {
      findings.doubt(name, refusal);
      return std::nullopt;
    }
  };
  const std::optional<Choices> expected =
      choices_of(question.against, question.against ? question.against->name() : "");
  for (const Runtime& runtime : question.runtimes) {
    const std::optional<Choices> found = choices_of(runtime.convention, runtime.name);
    if (expected && found && found != expected) {
      findings.doubts.push_back(
          {runtime.name, runtime.name + " has other arithmetic, whose effect depends on the data"});
    }
  }
  return findings;
}

Findings quantize_hazards(const TensorLayout& input, const TensorView& scale,
                          const std::optional<TensorView>& zero_point,
                          const QuantizeOptions& options, const Question& question) {
  const DefaultFloatEnvironment environment;
  const Quantizer quantizer(input, scale, zero_point, options);
  Findings findings;
  const auto choices_of = [&](const std::optional<Convention>& convention,
                              const std::string& name) -> std::optional<Choices> {
    try {
      return quantizer.choices_of(convention);
    } catch (const Error& refusal) {
      findings.doubt(name, refusal);
      return std::nullopt;
    }
  };
  const std::optional<Choices> source =
      question.against ? choices_of(question.against, question.against->name()) : std::nullopt;
  const Choices expected = source.value_or(Choices{});
  for (const Runtime& runtime : question.runtimes) {
    const std::optional<Choices> found = choices_of(runtime.convention, runtime.name);
    if (!found) continue;
    std::optional<Hazard> hazard = quantizer.hazard(expected, *found);
    // Nearly every quantizer has these, so they count only where two runtimes are set side by side.
    if (!hazard && source) hazard = quantizer.formula_hazard(expected, *found);
    if (hazard) findings.add(*hazard, runtime.name);
  }
  if (findings.need_others(question)) {
    const Choices lowered{.quantizer = {.zero_point = ZeroPoint::before_rounding}};
    if (const auto hazard = quantizer.hazard(expected, lowered)) findings.add(*hazard, "");
  }
  return findings;
}

}  // namespace halfpixel::audit
