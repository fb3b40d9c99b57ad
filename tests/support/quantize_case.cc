#include "support/quantize_case.h"

#include <bit>
#include <numeric>
#include <sstream>

#include "core/element_type.h"
#include "core/layout.h"
#include "operators/quantize/reference/quantize.h"
#include "reference/number.h"
#include "reference/small_float.h"

namespace halfpixel::test {

QuantizeSpec spec_of(const QuantizeCase& call) {
  switch (call.operation) {
    case Quantizer::quantize:
      return read_quantize(call.layout(0), call.layout(1), call.zero_point_layout(), call.options);
    case Quantizer::dequantize:
      return read_dequantize(call.layout(0), call.layout(1), call.zero_point_layout(),
                             call.dequantize_options());
    case Quantizer::dynamic_quantize: return read_dynamic_quantize(call.layout(0));
    case Quantizer::fake_quantize: break;
  }
  return read_fake_quantize(call.layout(0), call.bound_layouts(), call.levels);
}

TensorLayout QuantizeCase::layout(std::size_t operand) const {
  const auto& [tensor, strides] = operands.at(operand);
  return {tensor.type, tensor.shape, strides};
}

std::optional<TensorLayout> QuantizeCase::zero_point_layout() const {
  return operands.size() > 2 ? std::optional(layout(2)) : std::nullopt;
}

FakeQuantizeBounds<TensorLayout> QuantizeCase::bound_layouts() const {
  return {layout(1), layout(2), layout(3), layout(4)};
}

DequantizeOptions QuantizeCase::dequantize_options() const {
  return {options.axis, options.block_size, options.output_type, options.packing, options.like};
}

QuantizeCase quantize_case(const Tensor& input, const Tensor& scale,
                           const std::optional<Tensor>& zero_point,
                           const QuantizeOptions& options) {
  QuantizeCase call{Quantizer::quantize, {{input}, {scale}}, options};
  if (zero_point) call.operands.push_back({*zero_point});
  return call;
}

QuantizeCase dequantize_case(const Tensor& input, const Tensor& scale,
                             const std::optional<Tensor>& zero_point,
                             const QuantizeOptions& options) {
  QuantizeCase call = quantize_case(input, scale, zero_point, options);
  call.operation = Quantizer::dequantize;
  return call;
}

QuantizeCase dynamic_case(const Tensor& input) { return {Quantizer::dynamic_quantize, {{input}}}; }

QuantizeCase fake_case(const Tensor& input, const FakeQuantizeBounds<float>& bounds,
                       std::int64_t levels) {
  QuantizeCase call{Quantizer::fake_quantize, {{input}}, {}, levels};
  for (const float bound :
       {bounds.input_low, bounds.input_high, bounds.output_low, bounds.output_high}) {
    call.operands.push_back(
        {scalar_of_bits(ElementType::float32, std::bit_cast<std::uint32_t>(bound))});
  }
  return call;
}

Answer reference_answer(const QuantizeCase& call) {
  QuantizeCase dense = call;
  dense.options.packing = Packing::byte_each;
  std::vector<const void*> parameters;
  for (Operand& operand : dense.operands) {
    operand.strides.clear();
    parameters.push_back(operand.tensor.bytes.data());
  }
  const void* const input = parameters.front();
  parameters.erase(parameters.begin());

  const QuantizeSpec spec = spec_of(dense);
  Answer answer{Tensor(spec.output_type, spec.input.shape)};
  if (call.operation == Quantizer::dynamic_quantize) {
    answer.chosen = reference::choose_quantization(spec, input);
    parameters = {&answer.chosen.scale, &answer.chosen.zero_point};
  }
  reference::quantize(spec, input, parameters, answer.output.bytes.data());
  return answer;
}

std::string reproducer(const QuantizeCase& call) {
  constexpr std::int64_t kMostPrinted = 12;
  constexpr std::array kNames{"quantize", "dequantize", "dynamic_quantize", "fake_quantize"};
  const QuantizeOptions& options = call.options;
  std::ostringstream text;
  text << "\n  " << kNames.at(static_cast<std::size_t>(call.operation)) << " " << call.origin;
  for (const auto& [tensor, strides] : call.operands) {
    text << "\n  " << facts_of(tensor.type).name << to_text(tensor.shape) << " strides "
         << to_text(strides);
    for (std::int64_t i = 0; i < std::min(tensor.numbers(), kMostPrinted); ++i) {
      text << (i == 0 ? " = " : ", ") << number_text(tensor, i);
    }
    if (tensor.numbers() > kMostPrinted) text << " ...";
  }
  text << "\n  axis=" << options.axis << " block_size=" << options.block_size
       << " saturate=" << options.saturate << " packed=" << (options.packing == Packing::packed)
       << " levels=" << call.levels;
  if (options.output_type) text << " output_type=" << facts_of(*options.output_type).name;
  if (options.precision) text << " precision=" << facts_of(*options.precision).name;
  if (options.like) text << " like=" << options.like->name();
  text << "\n  output strides " << to_text(call.output_strides) << "; misaligned by "
       << call.misalignment;
  return text.str();
}

Tensor numbers(ElementType type, const std::vector<double>& values) {
  std::vector<std::uint64_t> encodings;
  encodings.reserve(values.size());
  for (const double value : values) {
    const reference::Number number =
        reference::number_of(std::bit_cast<std::uint64_t>(value), ElementType::float64);
    encodings.push_back(facts_of(type).is_small_float()
                            ? reference::round_to_small_float(number, type, false)
                        : facts_of(type).is_int() ? reference::round_to(number.value, type)
                                                  : reference::bits_of(number, type));
  }
  return vector_of_bits(type, encodings);
}

Tensor scalar(ElementType type, double value) { return reshaped(numbers(type, {value}), {}); }

Tensor scalar_of_bits(ElementType type, std::uint64_t bits) {
  return reshaped(vector_of_bits(type, {bits}), {});
}

Tensor reshaped(Tensor tensor, const Shape& shape) {
  tensor.shape = shape;
  EXPECT_EQ(tensor.elements(), tensor.numbers());
  return tensor;
}

Tensor every_code(ElementType type) {
  std::vector<std::uint64_t> codes(std::size_t{1} << facts_of(type).bits);
  std::iota(codes.begin(), codes.end(), 0);
  return vector_of_bits(type, codes);
}

}  // namespace halfpixel::test
