#include "operators/quantize/cpu/kernel_choice.h"

namespace halfpixel::cpu {
namespace {

using enum ElementType;

// Going through float32 would round an int32 twice, or once where the quotient must be exact.
bool quotient_needs_float64(const QuantizeSpec& spec) {
  return spec.parameters[0].type == int32 || spec.precision == float64 ||
         (spec.input.type == int32 && spec.precision != float32);
}

// The most significant bits that x − z can have.
int difference_bits(const QuantizeSpec& spec) {
  const TypeFacts type = facts_of(spec.input.type);
  if (type.is_int()) return type.bits;
  if (spec.parameters.size() == 1) return type.precision;
  // NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): a quantized float has at most 8 bits.
  const int binades = 1 << (type.bits - type.precision);
  return binades + type.precision - 1;
}

bool product_needs_float64(const QuantizeSpec& spec) {
  const int scale_bits =
      spec.output_type == float32 ? 0 : facts_of(spec.parameters[0].type).precision;
  return difference_bits(spec) + scale_bits > facts_of(float32).precision;
}

}  // namespace

QuantizeFormat format_of(const QuantizeSpec& spec) {
  return {.input = facts_of(spec.input.type),
          .output = facts_of(spec.output_type),
          .precision = spec.precision ? facts_of(*spec.precision) : TypeFacts{},
          .int32_scale = spec.parameters[0].type == int32,
          .saturate = spec.saturate,
          .steps = static_cast<float>(spec.levels - 1)};
}

bool needs_float64(const QuantizeSpec& spec) {
  return spec.operation == QuantizeSpec::Operation::quantize ? quotient_needs_float64(spec)
                                                             : product_needs_float64(spec);
}

KernelChoice choose_kernels(const QuantizeSpec& spec, const QuantizeKernels& kernels) {
  switch (spec.operation) {
    case QuantizeSpec::Operation::quantize:
      return kernels.quantize(spec.input.type, spec.output_type, quotient_needs_float64(spec));
    case QuantizeSpec::Operation::dequantize:
      return kernels.dequantize(spec.input.type, spec.output_type, product_needs_float64(spec));
    case QuantizeSpec::Operation::fake_quantize: break;
  }
  return kernels.fake_quantize(spec.input.type);
}

}  // namespace halfpixel::cpu
