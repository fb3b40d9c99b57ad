#include "operators/resize/diagnosis/problem.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/binary_number.h"
#include "core/float_environment.h"
#include "diagnose/diagnose.h"
#include "halfpixel/resize.h"
#include "operators/resize/diagnosis/prediction.h"
#include "operators/resize/diagnosis/rounding_bound.h"
#include "operators/resize/diagnosis/rows.h"
#include "operators/resize/diagnosis/worked_element.h"
#include "operators/resize/profiles/profiles.h"

namespace halfpixel::diagnose {
namespace {

// An output on its own must also work out its weights, unless another has lately had the same.
// The first one that a prediction gives always must.
void estimate_work(ResizeFacts& call) {
  constexpr double kReadsPerWeight = 30;
  constexpr double kLongAxis = 64;
  double weights = 0;
  for (const AxisGeometry& axis : call.geometry.axes) {
    if (!axis.resized || call.geometry.mode == ResizeMode::nearest) continue;
    const double width = call.geometry.mode == ResizeMode::cubic ? 4 : 2;
    const double taps = call.geometry.antialias ? width / std::min(axis.scale, 1.0) : width;
    call.work_per_element *= taps;
    call.work_per_prediction += kReadsPerWeight * taps;
    weights += taps * std::min(static_cast<double>(axis.output_length) / kLongAxis, 1.0);
  }
  call.work_per_probe = call.work_per_element + kReadsPerWeight * weights;
}

Tensor wrapped_to_int32(Tensor data) {
  for (std::int64_t position = 0; position < data.size(); ++position) {
    data.set_bits(position, std::int64_t{static_cast<std::int32_t>(data.bits(position))});
  }
  return data;
}

ResizeFacts facts_about(const Tensor& input, const Tensor& answer, const ResizeSetting& setting,
                        const ResizeSpec& spec) {
  ResizeFacts call;
  call.name = "Resize";
  call.input = input.scalar();
  call.output = answer.scalar();
  call.options = setting.options;
  call.uncertainty = setting.uncertainty;
  call.scales = scale_texts(spec);
  const ResizeGeometry& geometry = call.geometry = geometry_of(spec);
  call.reads = geometry.mode == ResizeMode::nearest ? Reads::one_sample : Reads::weighted_samples;
  for (std::size_t axis = 0; axis < geometry.axes.size(); ++axis) {
    (geometry.axes[axis].resized ? call.resampled_axes : call.plane_axes).push_back(axis);
  }
  // A picture's other axis holds no planes, though its length stays.
  std::erase_if(call.plane_axes, [&](std::size_t axis) {
    constexpr std::int64_t kMostChannels = 8;
    return call.resampled_axes.size() == 1 && geometry.axes[axis].input_length > kMostChannels &&
           (axis + 1 == call.resampled_axes[0] || axis == call.resampled_axes[0] + 1);
  });
  using conventions::Scope;
  call.scope = geometry.mode == ResizeMode::nearest  ? Scope::nearest
               : geometry.mode == ResizeMode::linear ? Scope::linear
               : geometry.mode == ResizeMode::cubic  ? Scope::cubic
                                                     : Scope::resize;
  call.takes_any_input = true;
  const Tensor::Extent extent = input.extent();
  call.largest_sample = extent.largest;
  call.may_be_nan = !extent.all_finite;
  call.zero = static_cast<double>(geometry.output_quantization.zero_point);
  if (geometry.crops) call.filler = geometry.extrapolation_value + call.zero;
  call.has_zero_point = geometry.input_quantization.zero_point != 0 || call.zero != 0;
  call.rounds_sums = call.output.is_int() && !geometry.copies;
  call.ends_in_quantizer = call.divides = call.options.output_quantization.has_value();
  call.sums_in_16_bits =
      facts_of(working_type(geometry.input_type, geometry.output_type)).bits < 32;
  call.last_rule = call.ends_in_quantizer ? "R8" : "R6";
  call.quantizer_rule = call.quotient_rule = "R8";
  call.nan_rule = "R7";
  estimate_work(call);
  return call;
}

Tensor answer_of(const TensorView& input, const ResizeOptions& options,
                 const Execution& execution) {
  const ResizePlan plan(input.layout, options);
  Tensor answer(plan.output().type, plan.output().shape);
  plan.run(input.data, answer.data(), execution);
  return answer;
}

class ResizeProblem final : public Problem {
 public:
  // The answer comes first, so that bad arguments get the operator's own errors.
  ResizeProblem(const TensorView& input, const ResizeOptions& options, const Execution& execution,
                const Uncertainty& uncertainty)
      : answer_(answer_of(input, options, execution)),
        input_(Tensor::copy_of(input, "explain: an input")),
        given_(input.layout),
        setting_{options, &answer_, execution, uncertainty},
        exact_(evaluator_of(setting_, {}, input_.layout())),
        call_(facts_about(input_, answer_, setting_, exact_.spec())) {
    setting_.largest_sample = call_.largest_sample;
  }

  [[nodiscard]] const Facts& facts() const override { return call_; }
  [[nodiscard]] const Tensor& input() const override { return input_; }
  [[nodiscard]] const Tensor& answer() const override { return answer_; }
  const std::vector<Entry>& catalogue() override { return table_.catalogue(); }

  std::unique_ptr<Prediction> predict(const Hypothesis& hypothesis, const Tensor& data) override {
    const ResizeDeparture departure = ResizeTable::combine(hypothesis);
    return resize_prediction(setting_, departure, as_read(departure, data));
  }

  std::string work_out(std::int64_t position, const Hypothesis& fit) override {
    ResizeDeparture departure = ResizeTable::combine(fit);
    departure.misreading = Misreading::none;  // It changes the samples, and not the taps.
    const auto fitted = evaluator_of(setting_, departure, input_.layout());
    return work_out_resize(exact_, fitted, input_, answer_, position);
  }

  std::vector<ProfileHypothesis> profiles() override {
    std::vector<ProfileHypothesis> all = table_.profiles([&](const Convention& profile) {
      return ResizeDeparture{choices_of(profile, {}, conventions::Fidelity::checked)};
    });
    if (call_.resampled_axes.size() > 2 || call_.geometry.crops) return all;
    for (const conventions::OwnCall& own : conventions::own_calls()) {
      const auto departure = [&](const Convention& profile) { return departure_of(own, profile); };
      for (ProfileHypothesis& each : table_.profiles(departure, std::array{own.package})) {
        each.cost = cost::kFloat * (own.mode == call_.options.mode ? 1 : 2);
        all.push_back(std::move(each));
      }
    }
    return all;
  }

  Design design(const Convention& convention) override {
    ResizeOptions options = setting_.options;
    options.like = conventions::called_by(conventions::Caller::node, convention);
    ResizeDeparture departure{conventions::choices_of_call(given_, options)};
    departure.mode = std::exchange(departure.choices.attributes.mode, std::nullopt);
    return table_.design(departure);
  }

  std::unique_ptr<Problem> on_bytes(const Tensor& bytes) override {
    ResizeOptions options = setting_.options;
    if (options.input_quantization || options.output_quantization) return nullptr;
    options.output_type.reset();
    return std::make_unique<ResizeProblem>(bytes.view(), options, setting_.execution,
                                           Uncertainty{});
  }

  std::vector<Hypothesis> guesses() override {
    std::vector<Hypothesis> readings(1);
    for (const Entry& entry : catalogue()) {
      const ResizeDeparture change = ResizeTable::combine({entry.variant});
      if (change.axes != AxesReading::as_given || change.fills_as_planar || change.wraps_input ||
          change.misreading != Misreading::none || change.choices.faults.borrowed_ratio) {
        readings.push_back({entry.variant});
      }
    }
    std::vector<Hypothesis> all;
    for (const Hypothesis& reading : readings) {
      const auto guess = [&](const Convention& profile) {
        const ResizeDeparture misread = ResizeTable::combine(reading);
        return ResizeTable::combine(reading,
                                    {choices_of(profile, misread, conventions::Fidelity::guessed)});
      };
      for (ProfileHypothesis& each : table_.profiles(guess)) all.push_back(std::move(each.parts));
    }
    return all;
  }

  // Such a kernel often lacks antialias and exclude_outside too.
  std::vector<SkippedAxis> skipped_axes() override {
    const ResizeOptions& options = call_.options;
    if (options.keep_aspect_ratio_policy != AspectRatioPolicy::stretch) return {};
    std::vector<ResizeDeparture> usual(1);
    const auto add = [&](conventions::AttributeChoices left_out) {
      usual.push_back({.choices = {.attributes = left_out}});
    };
    if (options.antialias) add({.antialias = false});
    if (options.exclude_outside) add({.exclude_outside = false});
    if (usual.size() == 3) add({.antialias = false, .exclude_outside = false});
    std::vector<SkippedAxis> all;
    for (const std::size_t axis : call_.resampled_axes) {
      for (ResizeDeparture departure : usual) {
        departure.skipped_axis = axis;
        all.push_back({axis, table_.split(departure), table_.whole(departure)});
      }
    }
    return all;
  }

  [[nodiscard]] std::string work_out_shape(const Shape& observed) const override {
    return work_out_length(exact_.spec(), observed);
  }

  std::optional<double> bias_from_sums(const Tensor& observed) override {
    if (!call_.rounds_sums || observed.size() == 0) return {};
    const auto lowest = static_cast<double>(lowest_integer(call_.output));
    const double highest = lowest + std::ldexp(1.0, call_.output.bits) - 1;
    double total = 0;
    exact_.scan(input_.data(), [&](const conventions::SumRun& run) {
      std::int64_t position = run.position;
      for (const double sum : run.values) {
        const double error =
            observed.value(position++) - std::clamp(sum + call_.zero, lowest, highest);
        if (!std::isnan(error)) total += error;
      }
      return true;
    });
    return total / static_cast<double>(observed.size());
  }

 private:
  [[nodiscard]] conventions::Choices choices_of(const Convention& profile,
                                                const ResizeDeparture& reading,
                                                conventions::Fidelity fidelity) const {
    return conventions::choices_for(profile, given_,
                                    options_of(reading, setting_.options, given_.shape), fidelity);
  }

  // A package takes a tensor of one axis as a picture of one row.
  [[nodiscard]] conventions::Choices choices_on_picture(const Convention& profile,
                                                        ResizeOptions options) const {
    if (given_.shape.size() != 1) return conventions::choices_for(profile, given_, options);
    options.axes = {1};
    options.declared_shape.clear();
    auto choices = conventions::choices_for(profile, {given_.type, {1, given_.shape[0]}}, options);
    choices.geometry.always_resampled >>= 1;
    return choices;
  }

  // The package was called with attributes of its own.
  [[nodiscard]] ResizeDeparture departure_of(const conventions::OwnCall& own,
                                             const Convention& profile) const {
    const ResizeOptions& given = setting_.options;
    const ResizeOptions used = own.with_lists_of(given);
    ResizeDeparture departure{choices_on_picture(profile, used)};
    if (own.mode != given.mode || own.mode >= ResizeMode::area) departure.mode = own.mode;
    conventions::AttributeChoices& chosen = departure.choices.attributes;
    const auto settle = [&](auto& choice, auto attribute) {
      const auto value = choice.value_or((used.*attribute).value());
      choice = value == (given.*attribute).value() ? std::nullopt : std::optional(value);
    };
    settle(chosen.transformation, &ResizeOptions::coordinate_transformation_mode);
    settle(chosen.nearest_mode, &ResizeOptions::nearest_mode);
    settle(chosen.antialias, &ResizeOptions::antialias);
    settle(chosen.exclude_outside, &ResizeOptions::exclude_outside);
    settle(chosen.cubic_coeff_a, &ResizeOptions::cubic_coeff_a);
    return departure;
  }

  std::shared_ptr<const Tensor> as_read(const ResizeDeparture& departure, const Tensor& data) {
    const Misreading how = departure.misreading;
    if (!departure.wraps_input && how == Misreading::none) return {std::shared_ptr<void>(), &data};
    if (&data == &input_ && read_.contains(how)) return read_[how];
    auto read = std::make_shared<const Tensor>(departure.wraps_input ? wrapped_to_int32(data)
                                                                     : misread(data, how));
    return &data == &input_ ? read_[how] = read : read;
  }

  Tensor answer_;
  Tensor input_;
  TensorLayout given_;  // Its strides may decide which kernel a package takes.
  ResizeSetting setting_;
  conventions::ResizeEvaluator exact_;
  ResizeFacts call_;
  ResizeTable table_{resize_rows(), call_};
  std::map<Misreading, std::shared_ptr<const Tensor>> read_;  // Of the call's own input.
};

}  // namespace

std::unique_ptr<Problem> resize_problem(const TensorView& input, const ResizeOptions& options,
                                        const Execution& execution,
                                        const Uncertainty& uncertainty) {
  return std::make_unique<ResizeProblem>(input, options, execution, uncertainty);
}

}  // namespace halfpixel::diagnose

halfpixel::Explanation halfpixel::explain_resize(const TensorView& input,
                                                 const ResizeOptions& options,
                                                 const TensorView& observed,
                                                 const Execution& execution,
                                                 const Uncertainty& uncertainty) {
  const DefaultFloatEnvironment environment;
  ResizeOptions plain = options;
  plain.like.reset();
  return diagnose::diagnose(*diagnose::resize_problem(input, plain, execution, uncertainty),
                            observed, options.like);
}
