#include <cstddef>
#include <optional>

#include "c/arguments.h"
#include "c/status.h"
#include "halfpixel/quantize.h"

namespace halfpixel::c {
namespace {

constexpr std::size_t kFirstOptionsSize =
    offsetof(halfpixel_quantize_options, saturate) + sizeof(std::int32_t);

// QuantizeLinear or DequantizeLinear. `options` has what the two do not share.
template <class Plan, class Options>
void run_linear(std::string_view operation, const halfpixel_input* input,
                const halfpixel_input* scale, const halfpixel_input* zero_point,
                const halfpixel_quantize_options& given, Options options,
                const halfpixel_output* output, const halfpixel_execution* execution) {
  Threads threads(execution);
  const TensorLayout wanted = read_layout(output, "output");
  options.like = read_like(given.like);
  options.axis = given.axis;
  options.block_size = given.block_size;
  options.output_type = wanted.type;
  options.packing = static_cast<Packing>(given.packing);
  std::optional<TensorLayout> zero_point_layout;
  if (zero_point != nullptr) zero_point_layout = read_layout(zero_point, "zero_point");
  const Plan plan(read_layout(input, "input"), read_layout(scale, "scale"), zero_point_layout,
                  options, wanted.strides);
  require_output(operation, wanted, plan.output());
  plan.run(input->data, scale->data, zero_point != nullptr ? zero_point->data : nullptr,
           output->data, threads.execution());
}

halfpixel_quantize_options read_options(const halfpixel_quantize_options* options) {
  return read_sized(options, halfpixel_quantize_defaults(), kFirstOptionsSize, "options");
}

}  // namespace
}  // namespace halfpixel::c

using namespace halfpixel;
using namespace halfpixel::c;

halfpixel_status halfpixel_quantize_linear(const halfpixel_input* input,
                                           const halfpixel_input* scale,
                                           const halfpixel_input* zero_point,
                                           const halfpixel_quantize_options* options,
                                           const halfpixel_output* output,
                                           const halfpixel_execution* execution) {
  return guarded(__func__, [&] {
    const auto given = read_options(options);
    QuantizeOptions own{.saturate = given.saturate != 0};
    if (given.precision != 0) own.precision = static_cast<ElementType>(given.precision);
    run_linear<QuantizePlan>("quantize_linear", input, scale, zero_point, given, own, output,
                             execution);
  });
}

halfpixel_status halfpixel_dequantize_linear(const halfpixel_input* input,
                                             const halfpixel_input* scale,
                                             const halfpixel_input* zero_point,
                                             const halfpixel_quantize_options* options,
                                             const halfpixel_output* output,
                                             const halfpixel_execution* execution) {
  return guarded(__func__, [&] {
    run_linear<DequantizePlan>("dequantize_linear", input, scale, zero_point, read_options(options),
                               DequantizeOptions{}, output, execution);
  });
}

halfpixel_status halfpixel_dynamic_quantize_linear(const halfpixel_input* input,
                                                   const halfpixel_output* output, float* scale,
                                                   uint8_t* zero_point,
                                                   const halfpixel_execution* execution) {
  return guarded(__func__, [&] {
    Threads threads(execution);
    float& chosen_scale = required(scale, "scale");
    std::uint8_t& chosen_zero_point = required(zero_point, "zero_point");
    const TensorLayout wanted = read_layout(output, "output");
    const DynamicQuantizePlan plan(read_layout(input, "input"), wanted.strides);
    require_output("dynamic_quantize_linear", wanted, plan.output());
    const DynamicQuantization chosen = plan.run(input->data, output->data, threads.execution());
    chosen_scale = chosen.scale;
    chosen_zero_point = chosen.zero_point;
  });
}

halfpixel_status halfpixel_fake_quantize(const halfpixel_input* input,
                                         const halfpixel_input* input_low,
                                         const halfpixel_input* input_high,
                                         const halfpixel_input* output_low,
                                         const halfpixel_input* output_high, int64_t levels,
                                         const halfpixel_output* output,
                                         const halfpixel_execution* execution) {
  return guarded(__func__, [&] {
    Threads threads(execution);
    const TensorLayout wanted = read_layout(output, "output");
    const FakeQuantizePlan plan(
        read_layout(input, "input"),
        {read_layout(input_low, "input_low"), read_layout(input_high, "input_high"),
         read_layout(output_low, "output_low"), read_layout(output_high, "output_high")},
        levels, wanted.strides);
    require_output("fake_quantize", wanted, plan.output());
    plan.run(input->data, {input_low->data, input_high->data, output_low->data, output_high->data},
             output->data, threads.execution());
  });
}
