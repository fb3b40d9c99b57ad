#include "quantize_arguments.h"

#include "core/element_type.h"
#include "dtypes.h"
#include "running.h"

namespace halfpixel::binding {
namespace {

// For a Python zero point. If the output's type is no quantized one, the error should blame that.
ElementType zero_point_type(std::optional<ElementType> output) {
  if (!output) return ElementType::uint8;
  const TypeFacts facts = facts_of(*output);
  const bool quantized = facts.is_small_float() || (facts.is_int() && facts.bits <= 16);
  return quantized ? *output : ElementType::uint8;
}

void read_zero_point(const ZeroPoint& given, ElementType type, std::optional<Array>& target) {
  if (given.argument().absent()) return;
  target.emplace(given.ndarray(type), given.argument(), Access::read);
}

}  // namespace

template <class Arguments>
LinearCall::LinearCall(const Arguments& arguments)
    : x(arguments[kX], Access::read),
      scale(real_array(arguments[kScale])),
      execution(to_execution(arguments[kThreads])),
      like(to_like(arguments[kLike])) {}

QuantizeCall::Arguments QuantizeCall::bind(const RawCall& call) {
  static const Signature<kSaturate + 1> kSignature(
      "quantize_linear",
      {"x", "scale", "zero_point", "axis", "block_size", "output_dtype", "out", "threads", "like",
       "precision", "saturate"},
      2, 3);
  return {kSignature, call};
}

QuantizeCall::QuantizeCall(const Arguments& arguments)
    : QuantizeCall(arguments, ZeroPoint(arguments[kZeroPoint]),
                   to_type_attribute(arguments[kOutputDtype])) {}

QuantizeCall::QuantizeCall(const Arguments& arguments, const ZeroPoint& given,
                           std::optional<ElementType> named)
    : LinearCall(arguments),
      destination(arguments[kOut], named ? named : given.own_type(),
                  named ? "output_dtype" : "the zero point's type"),
      options{.output_type = destination.type(),
              .precision = to_type_attribute(arguments[kPrecision]),
              .packing = Packing::byte_each,
              .like = like.convention} {
  read_zero_point(given, zero_point_type(destination.type()), zero_point);
  read(arguments[kAxis], options.axis);
  read(arguments[kBlockSize], options.block_size);
  read(arguments[kSaturate], options.saturate);
}

DequantizeCall::Arguments DequantizeCall::bind(const RawCall& call) {
  static const Signature<kLike + 1> kSignature(
      "dequantize_linear",
      {"x", "scale", "zero_point", "axis", "block_size", "output_dtype", "out", "threads", "like"},
      2, 3);
  return {kSignature, call};
}

DequantizeCall::DequantizeCall(const Arguments& arguments)
    : LinearCall(arguments),
      destination(arguments[kOut], to_type_attribute(arguments[kOutputDtype]), "output_dtype"),
      options{.output_type = destination.type(),
              .packing = Packing::byte_each,
              .like = like.convention} {
  read_zero_point(ZeroPoint(arguments[kZeroPoint]), x.type(), zero_point);
  read(arguments[kAxis], options.axis);
  read(arguments[kBlockSize], options.block_size);
}

}  // namespace halfpixel::binding
