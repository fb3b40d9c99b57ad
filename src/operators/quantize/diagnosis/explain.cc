// The typed calls of explain.h for the quantizers.
#include "halfpixel/explain.h"

#include "core/float_environment.h"
#include "diagnose/diagnose.h"
#include "operators/quantize/diagnosis/problem.h"

namespace halfpixel {
namespace {

Explanation explain(const QuantizerCall& call, const TensorView& observed,
                    const Execution& execution, const Uncertainty& uncertainty = {},
                    const diagnose::ObservedChoice& chosen = {}) {
  const DefaultFloatEnvironment environment;
  QuantizerCall plain = call;
  plain.options.like.reset();
  return diagnose::diagnose(*diagnose::quantize_problem(plain, execution, uncertainty, chosen),
                            observed, call.options.like, call.options.packing);
}

std::vector<TensorView> listed(const TensorView& scale,
                               const std::optional<TensorView>& zero_point) {
  return zero_point ? std::vector{scale, *zero_point} : std::vector{scale};
}

}  // namespace

Explanation explain_quantize(const TensorView& input, const TensorView& scale,
                             const std::optional<TensorView>& zero_point,
                             const QuantizeOptions& options, const TensorView& observed,
                             const Execution& execution) {
  return explain({Quantizer::quantize, input, listed(scale, zero_point), options}, observed,
                 execution);
}

Explanation explain_dequantize(const TensorView& input, const TensorView& scale,
                               const std::optional<TensorView>& zero_point,
                               const DequantizeOptions& options, const TensorView& observed,
                               const Execution& execution, const Uncertainty& uncertainty) {
  QuantizerCall call{Quantizer::dequantize, input, listed(scale, zero_point)};
  call.options.axis = options.axis;
  call.options.block_size = options.block_size;
  call.options.output_type = options.output_type;
  call.options.packing = options.packing;
  call.options.like = options.like;
  return explain(call, observed, execution, uncertainty);
}

Explanation explain_dynamic_quantize(const TensorView& input, const TensorView& observed,
                                     std::optional<float> observed_scale,
                                     std::optional<std::uint8_t> observed_zero_point,
                                     const Execution& execution) {
  return explain({Quantizer::dynamic_quantize, input}, observed, execution, {},
                 {observed_scale, observed_zero_point});
}

Explanation explain_fake_quantize(const TensorView& input,
                                  const FakeQuantizeBounds<TensorView>& bounds, std::int64_t levels,
                                  const TensorView& observed, const Execution& execution,
                                  const Uncertainty& uncertainty) {
  const auto& [input_low, input_high, output_low, output_high] = bounds;
  return explain({Quantizer::fake_quantize,
                  input,
                  {input_low, input_high, output_low, output_high},
                  {},
                  levels},
                 observed, execution, uncertainty);
}

}  // namespace halfpixel
