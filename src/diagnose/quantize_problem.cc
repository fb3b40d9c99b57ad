#include "diagnose/quantize_problem.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "conventions/profiles.h"
#include "conventions/quantize_evaluator.h"
#include "conventions/rounding.h"
#include "core/quantize_spec.h"
#include "core/text.h"
#include "diagnose/dynamic_lapses.h"
#include "diagnose/random.h"
#include "diagnose/rounding_bound.h"
#include "diagnose/worked_element.h"

namespace halfpixel::diagnose {
namespace {

using conventions::QuantizeEvaluator;
using conventions::ValueRange;

QuantizeSpec spec_of(const QuantizeCall& call, const Hypothesis& hypothesis) {
  const TensorLayout& input = call.input.layout();
  const auto layout = [&](std::size_t i) { return call.parameters[i].layout(); };
  if (call.kind == Operator::dynamic_quantize) return read_dynamic_quantize(input);
  if (call.kind == Operator::fake_quantize) {
    return read_fake_quantize(input, {layout(0), layout(1), layout(2), layout(3)},
                              hypothesis.levels.value_or(call.levels));
  }
  QuantizeOptions options = call.options;
  options.packing = Packing::byte_each;
  options.axis = hypothesis.axis.value_or(options.axis);
  options.saturate = hypothesis.saturate.value_or(options.saturate);
  const auto zero_point = call.parameters.size() > 1 ? std::optional(layout(1)) : std::nullopt;
  if (call.kind == Operator::quantize) return read_quantize(input, layout(0), zero_point, options);
  return read_dequantize(input, layout(0), zero_point,
                         {options.axis, options.block_size, options.output_type, options.packing});
}

ValueRange range_of(const QuantizeCall& call, const Elements& input) {
  if (call.kind != Operator::dynamic_quantize) return {};
  return QuantizeEvaluator(spec_of(call, {}), {}).range_of(input.data());
}

class QuantizeModel final : public Model {
 public:
  QuantizeModel(const QuantizeCall& call, const Hypothesis& hypothesis, const Elements& input,
                const ValueRange& range)
      : call_(call),
        input_(input),
        spec_(spec_of(call, hypothesis)),
        output_(facts_of(spec_.output_type)),
        evaluator_(spec_, hypothesis.choices) {
    for (const Elements& parameter : call.parameters) parameters_.push_back(parameter.data());
    if (call.kind != Operator::dynamic_quantize) return;
    chosen_ = with_lapses(evaluator_.choose_quantization(range), range, hypothesis.dynamic);
    parameters_ = {&chosen_.scale, &chosen_.zero_point};
    if (!hypothesis.dynamic.reciprocals || std::isnan(chosen_.scale) || range.low == range.high)
      return;
    static constexpr float kOne = 1;
    quotients_ = quotients_by_reciprocal(input, range);
    parameters_.front() = &kOne;
  }
  QuantizeModel(const QuantizeModel&) = delete;
  QuantizeModel& operator=(const QuantizeModel&) = delete;

  [[nodiscard]] const QuantizeSpec& spec() const { return spec_; }
  [[nodiscard]] const DynamicQuantization& chosen() const { return chosen_; }
  [[nodiscard]] const Shape& shape() const override { return input_.shape(); }

  [[nodiscard]] std::uint64_t bits_at(std::int64_t position) const override {
    return evaluator_.bits_at(dividends(), parameters_, position);
  }

  void run(Elements& output) const override {
    evaluator_.run(dividends(), parameters_, output.data(), call_.execution);
  }

  // An absent zero point is 0.
  [[nodiscard]] std::array<double, 4> parameters_at(std::int64_t position) const {
    if (call_.kind == Operator::dynamic_quantize) {
      return {chosen_.scale, static_cast<double>(chosen_.zero_point)};
    }
    std::array<double, 4> values{};
    for (std::size_t i = 0; i < call_.parameters.size(); ++i) {
      const ParameterSpec& parameter = spec_.parameters[i];
      std::int64_t offset = 0;
      std::int64_t rest = call_.parameters[i].size() > 1 ? position : 0;
      for (std::size_t axis = shape().size(); rest > 0 && axis-- > 0; rest /= shape()[axis]) {
        offset += rest % shape()[axis] / parameter.blocks[axis] * parameter.strides[axis];
      }
      values.at(i) = call_.parameters[i].value(offset);
    }
    return values;
  }

  bool admits(std::int64_t position, std::uint64_t own, std::uint64_t observed,
              Tolerance tolerance) override {
    if (tolerance != Tolerance::honest || !output_.is_float()) return false;
    const double value = decode(output_, observed);
    if (!std::isfinite(value)) return false;
    const Leeway honest = leeway(position, own);
    return std::abs(value - honest.centre) <= honest.radius + lost_by(call_.uncertainty, value);
  }

  // docs/verdicts.md derives the two bounds. A quantized value has none.
  Leeway leeway(std::int64_t position, std::uint64_t own) override {
    const std::array<double, 4> values = parameters_at(position);
    const double size =
        call_.kind == Operator::dequantize
            ? (std::abs(input_.value(position)) + std::abs(values[1])) * std::abs(values[0])
            : std::abs(values[2]) + std::abs(values[3] - values[2]);
    const bool half = spec_.output_type == ElementType::float16;
    const double underflow = std::ldexp(1.0, output_.min_exponent - (half ? output_.precision : 0));
    // FakeQuantize works in float32, and a narrower output is rounded from that.
    const double relative =
        call_.kind == Operator::dequantize
            ? rounding_error(output_, 5)
            : rounding_error(facts_of(ElementType::float32), 12) + rounding_error(output_, 2);
    return {decode(output_, own), relative * size + 3 * underflow};
  }

  // Each side rounds the scale at most three times.
  bool admits_whole(const Elements& /*observed*/, Tolerance tolerance) override {
    const float scale = call_.observed_scale.value_or(chosen_.scale);
    const double bound = rounding_error(facts_of(ElementType::float32), 6) * chosen_.scale;
    const bool near = tolerance == Tolerance::honest && std::isfinite(bound) &&
                      std::abs(double{scale} - chosen_.scale) <= bound;
    return (near || scale == chosen_.scale || (std::isnan(scale) && std::isnan(chosen_.scale))) &&
           call_.observed_zero_point.value_or(chosen_.zero_point) == chosen_.zero_point;
  }

 private:
  [[nodiscard]] const std::byte* dividends() const {
    return quotients_ ? quotients_->data() : input_.data();
  }

  const QuantizeCall& call_;
  const Elements& input_;
  QuantizeSpec spec_;
  TypeFacts output_;
  QuantizeEvaluator evaluator_;
  DynamicQuantization chosen_;
  std::optional<Elements> quotients_;  // If set, they stand for the input, with a scale of 1.
  std::vector<const void*> parameters_;
};

class QuantizeProblem final : public Problem {
 public:
  QuantizeProblem(QuantizeCall given, Elements answer)
      : given_(std::move(given)),
        answer_(std::move(answer)),
        range_(range_of(given_, given_.input)),
        exact_(given_, {}, given_.input, range_) {
    call_.kind = given_.kind;
    call_.input = given_.input.scalar();
    call_.output = answer_.scalar();
    call_.has_zero_point = given_.parameters.size() == 2 || is_dynamic();
    call_.saturate = given_.options.saturate;
    call_.levels = given_.levels;
    call_.axis = given_.options.axis;
    call_.uncertainty = given_.uncertainty;
    call_.input_is_zeros =
        is_dynamic() && given_.input.size() > 0 && range_.low == range_.high && !range_.has_nan;
    const auto rank = std::ssize(given_.input.shape());
    if (given_.kind == Operator::fake_quantize || is_dynamic() || given_.parameters[0].size() < 2) {
      return;
    }
    for (std::int64_t axis = 0; axis < rank; ++axis) {
      if (axis != call_.axis && axis != call_.axis + rank) call_.other_axes.push_back(axis);
    }
  }

  [[nodiscard]] const Call& call() const override { return call_; }
  [[nodiscard]] const Elements& input() const override { return given_.input; }
  [[nodiscard]] const Elements& answer() const override { return answer_; }

  std::unique_ptr<Model> model(const Hypothesis& hypothesis, const Elements& data) override {
    return std::make_unique<QuantizeModel>(
        given_, hypothesis, data, &data == &given_.input ? range_ : range_of(given_, data));
  }

  [[nodiscard]] conventions::Choices choices_of(const Convention& profile,
                                                const Hypothesis& /*reading*/,
                                                conventions::Fidelity fidelity) const override {
    return conventions::choices_for(profile, exact_.spec(), is_dynamic(), fidelity);
  }

  // Quantizers differ at their thresholds, and within a few units of the last place of them.
  void aim(Elements& data, std::uint64_t seed) const override {
    if (!data.scalar().is_float()) return;
    const auto store = [&](std::int64_t position, double value, int nudge) {
      const std::uint64_t bits =
          conventions::encode_float(data.scalar(), conventions::binary_of(value));
      const bool ordinary = std::isfinite(data.value_of(bits)) && data.value_of(bits) != 0;
      data.set_bits(position, ordinary ? bits + nudge : bits);
    };
    for (std::int64_t position = 0; position < data.size(); ++position) {
      if (!std::isfinite(data.value(position)) && !is_dynamic()) continue;
      const std::uint64_t draw = scatter(seed + position);
      double value = threshold(position, fraction_of(draw));
      // The range, and so the scale, must stay.
      if (is_dynamic()) value = std::clamp<double>(value, range_.low, range_.high);
      const bool inner = !is_dynamic() || (value != range_.low && value != range_.high);
      store(position, value, inner && draw % 2 == 0 ? static_cast<int>(draw / 2 % 3) - 1 : 0);
    }
    if (is_dynamic() && data.size() > 2) {
      store(0, range_.low, 0);
      store(1, range_.high, 0);
    }
  }

  std::string work_out(std::int64_t position, const Hypothesis& /*fit*/) override {
    return work_out_quantize(exact_.spec(), given_.input, exact_.parameters_at(position), answer_,
                             position);
  }

  [[nodiscard]] std::string work_out_shape(const Shape& /*observed*/) const override { return {}; }

  std::optional<double> bias_from_sums(const Elements& /*observed*/) override { return {}; }

  [[nodiscard]] std::string other_outputs() const override {
    const DynamicQuantization& chosen = exact_.chosen();
    std::string text;
    if (const float scale = given_.observed_scale.value_or(chosen.scale); scale != chosen.scale) {
      text = "the scale is " + number_text(scale) + ", not " + number_text(chosen.scale);
    }
    if (const int zero_point = given_.observed_zero_point.value_or(chosen.zero_point);
        zero_point != chosen.zero_point) {
      text += (text.empty() ? "the zero point is " : "; the zero point is ") +
              std::to_string(zero_point) + ", not " + std::to_string(chosen.zero_point);
    }
    return text;
  }

 private:
  [[nodiscard]] bool is_dynamic() const { return given_.kind == Operator::dynamic_quantize; }

  // The threshold that lies a share of the way through the output's range, and a little past it.
  [[nodiscard]] double threshold(std::int64_t position, double share) const {
    const std::array<double, 4> values = exact_.parameters_at(position);
    if (given_.kind == Operator::fake_quantize) {
      const auto steps = static_cast<double>(given_.levels - 1);
      return values[0] + (values[1] - values[0]) * (std::floor(share * steps) + 0.5) / steps;
    }
    const double codes = std::ldexp(1.0, call_.output.bits);
    if (call_.output.is_int()) {
      const double code = std::floor((share * 1.25 - 0.125) * codes);
      return (static_cast<double>(call_.output.lowest()) + code + 0.5 - values[1]) * values[0];
    }
    const auto code = static_cast<std::uint64_t>(share * (codes - 1));
    const double middle = (decode(call_.output, code) + decode(call_.output, code + 1)) / 2;
    return (middle - values[1]) * values[0];
  }

  QuantizeCall given_;
  Elements answer_;
  ValueRange range_;
  QuantizeModel exact_;
  Call call_;
};

}  // namespace

std::unique_ptr<Problem> quantize_problem(QuantizeCall call, Elements answer) {
  return std::make_unique<QuantizeProblem>(std::move(call), std::move(answer));
}

}  // namespace halfpixel::diagnose
