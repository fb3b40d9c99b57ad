#include "operators/resize/conventions/model.h"

#include <algorithm>
#include <cmath>

#include "arithmetic/floating.h"
#include "arithmetic/ratio.h"
#include "core/layout.h"
#include "operators/resize/spec.h"

namespace halfpixel::conventions {
namespace {

Shape byte_strides(const TensorLayout& layout, std::string_view what) {
  const TypeFacts type = facts_of(layout.type);
  Shape strides = with_strides(layout, what).strides;
  for (std::int64_t& stride : strides) stride *= type.bytes();
  if (type.kind == Kind::complex) strides.push_back(type.bytes() / 2);
  return strides;
}

bool holds_every_value(Precision precision, const TypeFacts& type) {
  const TypeFacts format = facts_of(type_of(precision));
  if (precision == Precision::exact || type.kind == Kind::boolean) return true;
  if (type.is_int()) return type.bits <= format.precision;
  return type.precision <= format.precision && type.min_exponent >= format.min_exponent;
}

Precision precision_of(const TypeFacts& type) {
  if (type.bits == 16) return type.precision == 8 ? Precision::bfloat16 : Precision::float16;
  return type.bits == 32 ? Precision::float32 : Precision::float64;
}

}  // namespace

ResizeModel::ResizeModel(const ResizeSpec& spec, const TensorLayout& input,
                         const ResizeOptions& options, const Choices& chosen, TableCache* cache)
    : choices(chosen),
      from(facts_of(part_type(spec.input_type))),
      to(facts_of(part_type(spec.output_type))),
      output_type(spec.output_type),
      complex(part_type(spec.input_type) != spec.input_type),
      input_shape(input.shape),
      input_strides(byte_strides(input, "resize: the input")),
      output_shape(spec.output_shape()),
      outputs(checked_element_count(output_type, output_shape, "resize: the output")),
      output(to, chosen, spec.output_quantization.zero_point) {
  if (complex) {
    input_shape.push_back(2);
    output_shape.push_back(2);
    outputs *= 2;
  }
  for (std::size_t axis = 0; axis < spec.axes.size() && outputs != 0; ++axis) {
    if (!spec.axes[axis].resized) continue;
    passes.push_back({axis, cache != nullptr
                                ? cache->table(spec, axis, choices)
                                : std::make_shared<const AxisTable>(spec, axis, choices)});
  }
  if (choices.sums.order == PassOrder::last_axis_first) std::ranges::reverse(passes);

  const bool nearest = spec.mode == ResizeMode::nearest;
  copies = spec.keeps_encoding() &&
           (passes.empty() || (nearest && holds_every_value(choices.sums.precision, from)));
  resolve_quantization(spec, options);
  if (!nearest && !is_joint() && passes.size() > 1) resolve_between();
  if (!nearest && !is_floating() && !passes.empty()) product_bits = choices.sums.product_bits;
}

void ResizeModel::resolve_quantization(const ResizeSpec& spec, const ResizeOptions& options) {
  const QuantizerChoices& quantizer = choices.quantizer;
  const bool dequantizes = choices.sums.dequantize_first;
  Ratio given = Ratio::of(spec.input_quantization.scale);
  Ratio step = Ratio::of(spec.output_quantization.scale);
  if (options.input_quantization && dequantizes) {
    input_scale = given.nearest(Precision::float32);
    given = {1, 1};
  }
  if (options.output_quantization &&
      (dequantizes || quantizer.reciprocal || quantizer.precision ||
       quantizer.lowering != Lowering::none || quantizer.reals_stored_as != Precision::exact ||
       quantizer.quotient_stored_as != Precision::exact)) {
    output.quantize_separately(output_type, choices, options.output_quantization->scale);
    step = {1, 1};
  }
  whole_samples = from.is_int() && !input_scale;
  (is_floating() && !input_scale ? sum_zero : sample_zero) = spec.input_quantization.zero_point;

  if (scales_sums(choices) && whole_samples && to.is_int() && options.output_quantization &&
      !is_floating() && !output.separate_scale()) {
    scales = {.input = given.nearest(), .output = step.nearest()};
  }

  Ratio both{given.top * step.bottom, given.bottom * step.top};
  unit_ratio = both.top == both.bottom;
  if (unit_ratio) {
    both = {1, 1};
  } else {
    both = Ratio::of(Fraction(both.top, both.bottom));
    rounded_ratio = both.nearest(choices.sums.precision);
    ratio_denominator = Ratio{both.bottom}.nearest();
  }
  ratio = std::make_shared<const Ratio>(std::move(both));

  // R3
  fill_value_ = spec.extrapolation_value / step.nearest();
  if (std::isfinite(spec.extrapolation_value)) {
    const Ratio fill = Ratio::of(static_cast<double>(spec.extrapolation_value));
    fill_bits_ = output.encode(Ratio{fill.top * step.bottom, fill.bottom * step.top}.binary());
  } else {
    fill_bits_ = output.encode(fill_value_);
  }
}

void ResizeModel::resolve_between() {
  const SumChoices& sums = choices.sums;
  between.rounding = sums.between_rounding;
  if (!whole_samples || !sums.between_bits) {
    const Precision own = input_scale ? Precision::float32 : precision_of(from);
    const bool to_own = sums.between_bits && sums.between_precision == Precision::exact;
    between.precision = to_own ? own : sums.between_precision;
    return;
  }
  between.bits = sums.between_bits;
  if (sums.adds_half) between.half_added_in = sums.precision;
  if (!sums.between_saturates) return;
  const Limits chosen = limits_of(from, choices.output.range);
  const Limits full = limits_of(from, Range::full);
  between.saturation = {chosen.low - sample_zero, chosen.high - sample_zero, full.low - sample_zero,
                        full.high - sample_zero, Int128{1} << from.bits};
}

double ResizeModel::sample(const std::byte* element) const {
  double value = value_of(from, input_bits(element)) - static_cast<double>(sample_zero);
  if (input_scale) {
    const Floating scale(*input_scale, Precision::float32);
    const auto zero = static_cast<double>(sample_zero);
    value =
        (choices.quantizer.fused_dequantize ? fused(scale.with(value + zero), scale, -zero * scale)
                                            : value * scale)
            .value();
  }
  return round_to(value, choices.sums.precision);
}

double ResizeModel::finish(double sum) const {
  const Precision precision = choices.sums.precision;
  if (sum_zero != 0 || !unit_ratio) {
    sum = (rounded_ratio * (Floating(sum, precision) - static_cast<double>(sum_zero))).value();
  }
  const bool adds_half = choices.sums.adds_half && to.is_int() && !output.separate_scale();
  return adds_half ? with_half_added(sum, choices.output.rounding, precision) : sum;
}

double ResizeModel::in_steps(double value) const {
  return value / output.separate_scale().value_or(1);
}

// An imaginary part is +0.
std::uint64_t ResizeModel::fill_bits(std::int64_t position) const {
  return complex && position % 2 != 0 ? 0 : fill_bits_;
}

double ResizeModel::fill_value(std::int64_t position) const {
  return complex && position % 2 != 0 ? 0 : in_steps(fill_value_);
}

// With u = 2^-53, a pass of w taps rounds each term at most w + 1 times: its weight, its product,
// and w − 1 additions. Loading a sample, the ratio and the product with it round once each. The
// magnitude has the same relative error, and adding the bound to the estimate rounds once more.
// Taking 2u for each rounding covers those and all terms of higher order.
double ResizeModel::error_factor(std::size_t end) const {
  std::size_t roundings = 4;
  for (std::size_t i = 0; i < end; ++i) roundings += passes[i].table->bounds().width + 1;
  return static_cast<double>(roundings) * 0x1p-52;
}

double ResizeModel::denominator(std::size_t end) const {
  if (!whole_samples || between.precision != Precision::exact) return HUGE_VAL;
  double product = 1;
  for (std::size_t i = 0; i < end; ++i) {
    if (between.bits && i > 0) product = std::ldexp(1, *between.bits);
    product *= passes[i].table->bounds().denominator;
  }
  return product;
}

// The channels are the last axis that has no pass.
SumForm ResizeModel::form_at(std::int64_t position) const {
  if (choices.sums.form != SumForm::fused_tail) return choices.sums.form;
  for (std::size_t axis = output_shape.size(); axis-- > 0; position /= output_shape[axis]) {
    const std::int64_t channels = output_shape[axis];
    if (std::ranges::count(passes, axis, &Pass::axis) != 0) continue;
    if (position % channels < channels - channels % 8) return SumForm::fused;
    break;
  }
  return SumForm::fused_first;
}

Shape ResizeModel::output_strides(const Shape& given) const {
  const Shape shape(output_shape.begin(), output_shape.end() - (complex ? 1 : 0));
  return byte_strides({output_type, shape, given}, "resize: the output");
}

}  // namespace halfpixel::conventions
