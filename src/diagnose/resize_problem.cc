#include "diagnose/resize_problem.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "conventions/profiles.h"
#include "core/binary_number.h"
#include "diagnose/resize_model.h"
#include "diagnose/worked_element.h"

namespace halfpixel::diagnose {
namespace {

// An output on its own must also work out its weights, unless another has lately had the same.
// The first one that a model gives always must.
void estimate_work(Call& call) {
  constexpr double kReadsPerWeight = 30;
  constexpr double kLongAxis = 64;
  double weights = 0;
  for (const AxisGeometry& axis : call.geometry.axes) {
    if (!axis.resized || call.geometry.mode == ResizeMode::nearest) continue;
    const double width = call.geometry.mode == ResizeMode::cubic ? 4 : 2;
    const double taps = call.geometry.antialias ? width / std::min(axis.scale, 1.0) : width;
    call.work_per_element *= taps;
    call.work_per_model += kReadsPerWeight * taps;
    weights += taps * std::min(static_cast<double>(axis.output_length) / kLongAxis, 1.0);
  }
  call.work_per_probe = call.work_per_element + kReadsPerWeight * weights;
}

Elements wrapped_to_int32(Elements data) {
  for (std::int64_t position = 0; position < data.size(); ++position) {
    data.set_bits(position, std::int64_t{static_cast<std::int32_t>(data.bits(position))});
  }
  return data;
}

class ResizeProblem final : public Problem {
 public:
  ResizeProblem(Elements input, TensorLayout given, const ResizeOptions& options, Elements answer,
                const Execution& execution, const Uncertainty& uncertainty)
      : input_(std::move(input)),
        given_(std::move(given)),
        answer_(std::move(answer)),
        setting_{options, &answer_, execution, uncertainty},
        exact_(evaluator_of(setting_, {}, input_.layout())) {
    call_.input = input_.scalar();
    call_.output = answer_.scalar();
    call_.extent = input_.extent();
    call_.options = options;
    call_.uncertainty = uncertainty;
    call_.geometry = geometry_of(exact_.spec());
    call_.scales = scale_texts(exact_.spec());
    call_.has_zero_point = call_.geometry.input_quantization.zero_point != 0 ||
                           call_.geometry.output_quantization.zero_point != 0;
    estimate_work(call_);
  }

  [[nodiscard]] const Call& call() const override { return call_; }
  [[nodiscard]] const Elements& input() const override { return input_; }
  [[nodiscard]] const Elements& answer() const override { return answer_; }

  std::unique_ptr<Model> model(const Hypothesis& hypothesis, const Elements& data) override {
    return resize_model(setting_, hypothesis, hypothesis.wraps_input ? wrapped(data) : data);
  }

  [[nodiscard]] conventions::Choices choices_of(const Convention& profile,
                                                const Hypothesis& reading,
                                                conventions::Fidelity fidelity) const override {
    return conventions::choices_for(profile, given_,
                                    options_of(reading, setting_.options, given_.shape), fidelity);
  }

  // Any data will do: what sets two Resizes apart lies in the coordinates and the weights.
  void aim(Elements& /*data*/, std::uint64_t /*seed*/) const override {}

  std::string work_out(std::int64_t position, const Hypothesis& fit) override {
    return work_out_resize(exact_, evaluator_of(setting_, fit, input_.layout()), input_, answer_,
                           position);
  }

  [[nodiscard]] std::string work_out_shape(const Shape& observed) const override {
    return work_out_length(exact_.spec(), observed);
  }

  std::optional<double> bias_from_sums(const Elements& observed) override {
    if (!call_.rounds_sums() || observed.size() == 0) return {};
    const auto zero_point = static_cast<double>(call_.geometry.output_quantization.zero_point);
    const auto lowest = static_cast<double>(lowest_integer(call_.output));
    const double highest = lowest + std::ldexp(1.0, call_.output.bits) - 1;
    double total = 0;
    exact_.scan(input_.data(), [&](const conventions::SumRun& run) {
      std::int64_t position = run.position;
      for (const double sum : run.values) {
        const double error =
            observed.value(position++) - std::clamp(sum + zero_point, lowest, highest);
        if (!std::isnan(error)) total += error;
      }
      return true;
    });
    return total / static_cast<double>(observed.size());
  }

  [[nodiscard]] std::string other_outputs() const override { return {}; }

 private:
  // The first is of the call's own input.
  const Elements& wrapped(const Elements& data) {
    if (wrapped_.empty()) wrapped_.push_back(wrapped_to_int32(input_));
    return &data == &input_ ? wrapped_.front() : wrapped_.emplace_back(wrapped_to_int32(data));
  }

  Elements input_;
  TensorLayout given_;
  Elements answer_;
  ResizeSetting setting_;
  conventions::ResizeEvaluator exact_;
  Call call_;
  std::deque<Elements> wrapped_;
};

}  // namespace

std::unique_ptr<Problem> resize_problem(Elements input, const TensorLayout& given,
                                        const ResizeOptions& options, Elements answer,
                                        const Execution& execution,
                                        const Uncertainty& uncertainty) {
  return std::make_unique<ResizeProblem>(std::move(input), given, options, std::move(answer),
                                         execution, uncertainty);
}

}  // namespace halfpixel::diagnose
