#include "operators/quantize/call.h"

#include <algorithm>

namespace halfpixel {
namespace {

DequantizeOptions dequantize_options(const QuantizeOptions& all) {
  return {all.axis, all.block_size, all.output_type, all.packing, all.like};
}

}  // namespace

std::optional<TensorView> QuantizerCall::zero_point() const {
  return parameters.size() == 2 ? std::optional(parameters[1]) : std::nullopt;
}

std::vector<const void*> QuantizerCall::parameter_data() const {
  std::vector<const void*> data(parameters.size());
  std::ranges::transform(parameters, data.begin(), &TensorView::data);
  return data;
}

QuantizeSpec QuantizerCall::spec() const {
  const auto layout = [&](std::size_t index) { return parameters.at(index).layout; };
  const auto zero = parameters.size() == 2 ? std::optional(layout(1)) : std::nullopt;
  switch (kind) {
    case Quantizer::quantize: return read_quantize(input.layout, layout(0), zero, options);
    case Quantizer::dequantize:
      return read_dequantize(input.layout, layout(0), zero, dequantize_options(options));
    case Quantizer::dynamic_quantize: return read_dynamic_quantize(input.layout);
    case Quantizer::fake_quantize: break;
  }
  return read_fake_quantize(input.layout, {layout(0), layout(1), layout(2), layout(3)}, levels);
}

DynamicQuantization QuantizerCall::run(void* output, const Execution& execution) const {
  const auto given = [&](std::size_t index) { return parameters.at(index); };
  switch (kind) {
    case Quantizer::quantize:
      quantize_linear(input, given(0), zero_point(), options, output, execution);
      break;
    case Quantizer::dequantize:
      dequantize_linear(input, given(0), zero_point(), dequantize_options(options), output,
                        execution);
      break;
    case Quantizer::dynamic_quantize:
      return dynamic_quantize_linear(input, output, execution, options.like);
    case Quantizer::fake_quantize:
      fake_quantize(input, {given(0), given(1), given(2), given(3)}, levels, output, execution,
                    options.like);
  }
  return {};
}

}  // namespace halfpixel
