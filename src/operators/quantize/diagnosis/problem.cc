#include "operators/quantize/diagnosis/problem.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <map>
#include <utility>

#include "arithmetic/error_growth.h"
#include "arithmetic/rounding.h"
#include "core/random.h"
#include "core/text.h"
#include "operators/quantize/conventions/evaluator.h"
#include "operators/quantize/conventions/profiles.h"
#include "operators/quantize/diagnosis/rows.h"
#include "operators/quantize/diagnosis/worked_element.h"
#include "operators/quantize/spec.h"

namespace halfpixel::diagnose {
namespace {

using conventions::QuantizeEvaluator;
using conventions::ValueRange;

using QuantizeTable = ChoiceTable<QuantizeDeparture, QuantizeFacts>;

Tensor answer_of(const QuantizerCall& call, const Execution& execution) {
  Tensor written(call.spec().output_type, call.input.layout.shape);
  call.run(written.data(), execution);
  if (written.scalar().bits >= 8) return written;
  return Tensor::copy_of(written.view(), "explain: the answer", call.options.packing);
}

// A call with its own copies of the tensors, a byte to each element.
struct Given {
  Given(const QuantizerCall& call, const Execution& how, const Uncertainty& lost,
        const ObservedChoice& seen)
      : kind(call.kind),
        input(Tensor::copy_of(call.input, "explain: an input", call.options.packing)),
        options(call.options),
        levels(call.levels),
        observed(seen),
        execution(how),
        uncertainty(lost) {
    for (const TensorView& each : call.parameters) {
      parameters.push_back(Tensor::copy_of(each, "explain: an input", call.options.packing));
    }
    options.packing = Packing::byte_each;
  }

  Quantizer kind;
  Tensor input;
  std::vector<Tensor> parameters;
  QuantizeOptions options;
  std::int64_t levels;
  ObservedChoice observed;
  Execution execution;
  Uncertainty uncertainty;
};

QuantizeSpec spec_of(const Given& given, const QuantizeDeparture& departure) {
  QuantizerCall call{
      given.kind, given.input.view(), {}, given.options, departure.levels.value_or(given.levels)};
  for (const Tensor& each : given.parameters) call.parameters.push_back(each.view());
  call.options.axis = departure.axis.value_or(given.options.axis);
  call.options.saturate = departure.saturate.value_or(given.options.saturate);
  return call.spec();
}

ValueRange range_of(const Given& call, const Tensor& input) {
  if (call.kind != Quantizer::dynamic_quantize) return {};
  return QuantizeEvaluator(spec_of(call, {}), {}).range_of(input.data());
}

class QuantizePrediction final : public Prediction {
 public:
  QuantizePrediction(const Given& call, const QuantizeDeparture& departure, const Tensor& input,
                     const ValueRange& range)
      : call_(call),
        input_(input),
        spec_(spec_of(call, departure)),
        output_(facts_of(spec_.output_type)),
        truncates_(truncates(departure.choices.output)),
        evaluator_(spec_, departure.choices) {
    for (const Tensor& parameter : call.parameters) parameters_.push_back(parameter.data());
    if (call.kind != Quantizer::dynamic_quantize) return;
    chosen_ = with_choices(evaluator_.choose_quantization(range), range, departure.dynamic);
    parameters_ = {&chosen_.scale, &chosen_.zero_point};
    if (!departure.dynamic.reciprocals || std::isnan(chosen_.scale) || range.low == range.high)
      return;
    static constexpr float kOne = 1;
    quotients_ = quotients_by_reciprocal(input, range);
    parameters_.front() = &kOne;
  }
  QuantizePrediction(const QuantizePrediction&) = delete;
  QuantizePrediction& operator=(const QuantizePrediction&) = delete;

  [[nodiscard]] const QuantizeSpec& spec() const { return spec_; }
  [[nodiscard]] const DynamicQuantization& chosen() const { return chosen_; }
  [[nodiscard]] const Shape& shape() const override { return input_.shape(); }

  [[nodiscard]] std::uint64_t bits_at(std::int64_t position) const override {
    return evaluator_.bits_at(dividends(), parameters_, position);
  }

  void run(Tensor& output) const override {
    evaluator_.run(dividends(), parameters_, output.data(), call_.execution);
  }

  // An absent zero point is 0.
  [[nodiscard]] std::array<double, 4> parameters_at(std::int64_t position) const {
    if (call_.kind == Quantizer::dynamic_quantize) {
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
    if (tolerance == Tolerance::within_one && output_.is_int()) {
      return std::abs(decode(output_, observed) - decode(output_, own)) <= 1;
    }
    if (tolerance != Tolerance::honest || !output_.is_float()) return false;
    const double value = decode(output_, observed);
    if (!std::isfinite(value)) return false;
    const Bound honest = bound(position, own);
    return std::abs(value - honest.centre) <= honest.radius + lost_by(call_.uncertainty, value);
  }

  [[nodiscard]] std::optional<double> margin(std::int64_t position) const override {
    const auto [first, second, low, high] = parameters_at(position);
    if (call_.kind == Quantizer::fake_quantize) {
      const auto steps = static_cast<double>(spec_.levels - 1);
      return margin_of((input_.value(position) - first) / (second - first) * steps, truncates_);
    }
    if (!output_.is_int()) return {};
    return margin_of(input_.value(position) / first, truncates_);
  }

  // docs/verdicts.md derives the two bounds. A quantized value has none.
  Bound bound(std::int64_t position, std::uint64_t own) override {
    const auto [scale, zero_point, output_low, output_high] = parameters_at(position);
    const double size =
        call_.kind == Quantizer::dequantize
            ? (std::abs(input_.value(position)) + std::abs(zero_point)) * std::abs(scale)
            : std::abs(output_low) + std::abs(output_high - output_low);
    const bool half = spec_.output_type == ElementType::float16;
    const double underflow = std::ldexp(1.0, output_.min_exponent - (half ? output_.precision : 0));
    // FakeQuantize works in float32, and a narrower output is rounded from that.
    const double relative =
        call_.kind == Quantizer::dequantize
            ? rounding_error(output_, 5)
            : rounding_error(facts_of(ElementType::float32), 12) + rounding_error(output_, 2);
    return {decode(output_, own), relative * size + 3 * underflow};
  }

  // Each side rounds the scale at most three times.
  bool admits_whole(const Tensor& /*observed*/, Tolerance tolerance) override {
    const float scale = call_.observed.scale.value_or(chosen_.scale);
    const double most = rounding_error(facts_of(ElementType::float32), 6) * chosen_.scale;
    const bool near = tolerance == Tolerance::honest && std::isfinite(most) &&
                      std::abs(double{scale} - chosen_.scale) <= most;
    return (near || scale == chosen_.scale || (std::isnan(scale) && std::isnan(chosen_.scale))) &&
           call_.observed.zero_point.value_or(chosen_.zero_point) == chosen_.zero_point;
  }

 private:
  [[nodiscard]] const std::byte* dividends() const {
    return quotients_ ? quotients_->data() : input_.data();
  }

  const Given& call_;
  const Tensor& input_;
  QuantizeSpec spec_;
  TypeFacts output_;
  bool truncates_;
  QuantizeEvaluator evaluator_;
  DynamicQuantization chosen_;
  std::optional<Tensor> quotients_;  // If set, they stand for the input, with a scale of 1.
  std::vector<const void*> parameters_;
};

class QuantizeProblem final : public Problem {
 public:
  // The answer comes first, so that bad arguments get the operator's own errors.
  QuantizeProblem(const QuantizerCall& call, const Execution& execution,
                  const Uncertainty& uncertainty, const ObservedChoice& observed)
      : answer_(answer_of(call, execution)),
        given_(call, execution, uncertainty, observed),
        range_(range_of(given_, given_.input)),
        exact_(given_, {}, given_.input, range_) {
    call_.kind = given_.kind;
    call_.input = given_.input.scalar();
    call_.output = answer_.scalar();
    call_.has_zero_point = given_.parameters.size() == 2 || is_dynamic();
    call_.divides = given_.kind != Quantizer::dequantize;
    call_.may_be_nan = true;  // A quotient may be, though the input is finite.
    call_.last_rule = call_.quantizer_rule = call_.nan_rule = last_rule();
    call_.quotient_rule = "Q1";
    call_.saturate = given_.options.saturate;
    call_.levels = given_.levels;
    call_.axis = given_.options.axis;
    call_.uncertainty = given_.uncertainty;
    call_.input_is_zeros =
        is_dynamic() && given_.input.size() > 0 && range_.low == range_.high && !range_.has_nan;
    const auto rank = std::ssize(given_.input.shape());
    call_.scope = call_.divides ? conventions::Scope::quantize : conventions::Scope::dequantize;
    call_.takes_any_input = !is_dynamic();
    if (rank > 2) call_.plane_axes = {0, 1};
    if (given_.kind == Quantizer::fake_quantize || is_dynamic() ||
        given_.parameters[0].size() < 2) {
      return;
    }
    for (std::int64_t axis = 0; axis < rank; ++axis) {
      if (axis != call_.axis && axis != call_.axis + rank) call_.other_axes.push_back(axis);
    }
  }

  [[nodiscard]] const Facts& facts() const override { return call_; }
  [[nodiscard]] const Tensor& input() const override { return given_.input; }
  [[nodiscard]] const Tensor& answer() const override { return answer_; }

  const std::vector<Entry>& catalogue() override { return table_.catalogue(); }

  std::unique_ptr<Prediction> predict(const Hypothesis& hypothesis, const Tensor& data) override {
    const ValueRange range = &data == &given_.input ? range_ : range_of(given_, data);
    const QuantizeDeparture departure = QuantizeTable::combine(hypothesis);
    if (departure.misreading == Misreading::none) {
      return std::make_unique<QuantizePrediction>(given_, departure, data, range);
    }
    const Given& other = misread_call(departure.misreading);
    if (&data != &given_.input) other_data_.push_back(misread(data, departure.misreading));
    const Tensor& read = &data == &given_.input ? other.input : other_data_.back();
    return std::make_unique<QuantizePrediction>(other, departure, read, range);
  }

  Design design(const Convention& convention) override {
    return table_.design({conventions::choices_for(convention, exact_.spec(), is_dynamic(),
                                                   conventions::Fidelity::checked)});
  }

  std::vector<ProfileHypothesis> profiles() override {
    return profiles_with(conventions::Fidelity::checked);
  }

  std::vector<Hypothesis> guesses() override {
    std::vector<Hypothesis> all;
    for (ProfileHypothesis& each : profiles_with(conventions::Fidelity::guessed)) {
      all.push_back(std::move(each.parts));
    }
    return all;
  }

  // Quantizers differ at their thresholds, and within a few units of the last place of them.
  void sharpen(Tensor& data, std::uint64_t seed) const override {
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

  [[nodiscard]] std::string other_outputs() const override {
    const DynamicQuantization& chosen = exact_.chosen();
    std::string text;
    if (const float scale = given_.observed.scale.value_or(chosen.scale); scale != chosen.scale) {
      text = "the scale is " + number_text(scale) + ", not " + number_text(chosen.scale);
    }
    if (const int zero_point = given_.observed.zero_point.value_or(chosen.zero_point);
        zero_point != chosen.zero_point) {
      text += (text.empty() ? "the zero point is " : "; the zero point is ") +
              std::to_string(zero_point) + ", not " + std::to_string(chosen.zero_point);
    }
    return text;
  }

 private:
  [[nodiscard]] bool is_dynamic() const { return given_.kind == Quantizer::dynamic_quantize; }

  const Given& misread_call(Misreading how) {
    const auto [found, is_new] = misread_.try_emplace(how, given_);
    Given& other = found->second;
    if (!is_new) return other;
    other.input = misread(given_.input, how);
    if (other.parameters.size() == 2) {
      Tensor& zero = other.parameters.back();
      zero = how == Misreading::codes ? widened(zero) : misread(zero);
    }
    return other;
  }

  [[nodiscard]] const char* last_rule() const {
    if (call_.output.is_small_float()) return "Q3";
    switch (given_.kind) {
      case Quantizer::quantize: return "Q2";
      case Quantizer::dequantize: return "Q4";
      case Quantizer::dynamic_quantize: return "Q5";
      case Quantizer::fake_quantize: break;
    }
    return "Q6";
  }

  std::vector<ProfileHypothesis> profiles_with(conventions::Fidelity fidelity) {
    return table_.profiles([&](const Convention& profile) {
      return QuantizeDeparture{
          conventions::choices_for(profile, exact_.spec(), is_dynamic(), fidelity)};
    });
  }

  // The threshold that lies a share of the way through the output's range, and a little past it.
  [[nodiscard]] double threshold(std::int64_t position, double share) const {
    const std::array<double, 4> values = exact_.parameters_at(position);
    if (given_.kind == Quantizer::fake_quantize) {
      const auto steps = static_cast<double>(given_.levels - 1);
      return values[0] + (values[1] - values[0]) * (std::floor(share * steps) + 0.5) / steps;
    }
    const double codes = std::ldexp(1.0, call_.output.bits);
    if (call_.output.is_int()) {
      constexpr double kPastEachEnd = 0.125;
      const double code = std::floor((share * (1 + 2 * kPastEachEnd) - kPastEachEnd) * codes);
      return (static_cast<double>(call_.output.lowest()) + code + 0.5 - values[1]) * values[0];
    }
    const auto code = static_cast<std::uint64_t>(share * (codes - 1));
    const double middle = (decode(call_.output, code) + decode(call_.output, code + 1)) / 2;
    return (middle - values[1]) * values[0];
  }

  Tensor answer_;
  Given given_;
  ValueRange range_;
  QuantizePrediction exact_;
  QuantizeFacts call_;
  QuantizeTable table_{quantize_rows(), call_};
  std::map<Misreading, Given> misread_;
  std::deque<Tensor> other_data_;
};

}  // namespace

std::unique_ptr<Problem> quantize_problem(const QuantizerCall& call, const Execution& execution,
                                          const Uncertainty& uncertainty,
                                          const ObservedChoice& observed) {
  return std::make_unique<QuantizeProblem>(call, execution, uncertainty, observed);
}

}  // namespace halfpixel::diagnose
