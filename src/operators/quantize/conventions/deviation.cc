#include "arithmetic/deviation.h"

#include <cstddef>
#include <vector>

#include "core/element_type.h"
#include "core/float_environment.h"
#include "core/layout.h"
#include "cpu/packing.h"
#include "halfpixel/quantize.h"

namespace halfpixel {

Deviation quantize_deviation(const TensorView& input, const TensorView& scale,
                             const TensorView* zero_point, const QuantizeOptions& options,
                             const Execution& execution) {
  if (!options.like) {
    throw Error("quantize_linear: a deviation needs a convention; give one as like");
  }
  const DefaultFloatEnvironment environment;
  const auto zero_layout = zero_point ? std::optional(zero_point->layout) : std::nullopt;
  QuantizeOptions plain = options;
  plain.like.reset();
  const QuantizePlan convention(input.layout, scale.layout, zero_layout, options);
  const QuantizePlan answer(input.layout, scale.layout, zero_layout, plain);

  const TensorLayout& output = answer.output();
  const TypeFacts type = facts_of(output.type);
  const std::int64_t count =
      checked_element_count(output.type, output.shape, "quantize_linear: the output");
  const auto output_of = [&](const QuantizePlan& plan) {
    std::vector<std::byte> bytes(count * type.bytes());
    plan.run(input.data, scale.data, zero_point ? zero_point->data : nullptr, bytes.data(),
             execution);
    if (count == 0 || !is_packed(output.type, options.packing)) return bytes;
    std::vector<std::byte> unpacked(count);
    cpu::unpack(type.bits, bytes.data(), 0, count, unpacked.data());
    return unpacked;
  };
  return conventions::deviation_of(output.type, output.shape, output_of(convention).data(),
                                   output_of(answer).data());
}

}  // namespace halfpixel
