#include "support/explaining.h"

#include <algorithm>
#include <array>
#include <optional>

#include "core/element_type.h"
#include "operators/quantize/conventions/evaluator.h"
#include "operators/resize/conventions/evaluator.h"

namespace halfpixel::test {
namespace {

constexpr Execution kOneThread{.threads = 1};

QuantizeCase unpacked(QuantizeCase call) {
  call.options.packing = Packing::byte_each;
  return call;
}

}  // namespace

TensorView view_of(const Tensor& tensor) { return {tensor.bytes.data(), tensor.layout()}; }

Explanation explain(const Tensor& input, const ResizeOptions& options, const Tensor& observed) {
  return explain_resize(view_of(input), options, view_of(observed), kOneThread);
}

Explanation explain(const QuantizeCase& call, const Tensor& observed) {
  const QuantizeCase bytes = unpacked(call);
  const auto operand = [&](std::size_t i) { return view_of(call.operands[i].tensor); };
  const auto zero_point = call.operands.size() == 3 ? std::optional(operand(2)) : std::nullopt;
  switch (call.operation) {
    case Quantizer::quantize:
      return explain_quantize(operand(0), operand(1), zero_point, bytes.options, view_of(observed));
    case Quantizer::dequantize:
      return explain_dequantize(operand(0), operand(1), zero_point, bytes.dequantize_options(),
                                view_of(observed));
    case Quantizer::dynamic_quantize:
      return explain_dynamic_quantize(operand(0), view_of(observed));
    case Quantizer::fake_quantize: break;
  }
  return explain_fake_quantize(operand(0), {operand(1), operand(2), operand(3), operand(4)},
                               call.levels, view_of(observed));
}

Tensor output_under(const Tensor& input, const ResizeOptions& options,
                    const conventions::Choices& choices) {
  const conventions::ResizeEvaluator evaluator(input.layout(), options, choices);
  Tensor output(evaluator.output().type, evaluator.output().shape);
  evaluator.run(input.bytes.data(), output.bytes.data(), kOneThread);
  return output;
}

Tensor output_under(const QuantizeCase& call, const conventions::Choices& choices) {
  const QuantizeSpec spec = spec_of(unpacked(call));
  const conventions::QuantizeEvaluator evaluator(spec, choices);
  const void* const input = call.input().bytes.data();
  std::vector<const void*> parameters;
  for (std::size_t i = 1; i < call.operands.size(); ++i) {
    parameters.push_back(call.operands[i].tensor.bytes.data());
  }
  DynamicQuantization chosen;
  if (call.operation == Quantizer::dynamic_quantize) {
    chosen = evaluator.choose_quantization(evaluator.range_of(input));
    parameters = {&chosen.scale, &chosen.zero_point};
  }
  Tensor output(spec.output_type, spec.input.shape);
  evaluator.run(input, parameters, output.bytes.data(), kOneThread);
  return output;
}

bool names(const Explanation& explanation, std::string_view cause) {
  return std::ranges::find(explanation.causes, cause) != explanation.causes.end();
}

testing::AssertionResult is(const Explanation& explanation, Verdict verdict,
                            std::string_view first_cause) {
  const std::string_view first =
      explanation.causes.empty() ? std::string_view() : explanation.causes.front();
  if (explanation.verdict == verdict && first == first_cause) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "expected " << name_of(verdict) << " " << first_cause << ", got\n"
         << explanation.report;
}

testing::AssertionResult says(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "expected\n" << part << "\nin\n" << text;
}

Tensor noise(ElementType type, const Shape& shape, Random& random) {
  Tensor tensor(type, shape);
  const ElementType part = part_type(type);
  for (std::int64_t i = 0; i < tensor.numbers(); ++i) {
    const double value = static_cast<double>(random.bits() >> 11) * 0x1p-53 * 200 - 100;
    tensor.set_bits(i, facts_of(part).is_float() ? bits_of(value, part) : random.bits());
  }
  return tensor;
}

ResizeOptions draw_resize(const Shape& shape, int axes, std::int64_t longest, Random& random) {
  constexpr std::array kScales{0.4, 0.5, 0.6, 0.7, 0.75, 0.9, 1.1, 1.2, 1.3, 1.5, 1.7, 2.0, 2.5};
  ResizeOptions options;
  options.mode = random.pick(
      std::array{ResizeMode::nearest, ResizeMode::linear, ResizeMode::linear, ResizeMode::cubic});
  options.coordinate_transformation_mode = static_cast<CoordinateTransformation>(random.below(6));
  options.nearest_mode = static_cast<NearestMode>(random.below(4));
  options.antialias = random.one_in(5);
  options.exclude_outside = random.one_in(5) && options.coordinate_transformation_mode !=
                                                    CoordinateTransformation::tf_half_pixel_for_nn;
  options.cubic_coeff_a = random.one_in(2) ? -0.75 : -0.5;
  const bool by_scales = random.one_in(2);
  for (auto axis = std::ssize(shape) - axes; axis < std::ssize(shape); ++axis) {
    options.axes.push_back(axis);
    if (by_scales) {
      options.scales.push_back(static_cast<float>(random.pick(kScales)));
    } else {
      options.sizes.push_back(3 + random.below(longest - 2));
    }
  }
  return options;
}

}  // namespace halfpixel::test
