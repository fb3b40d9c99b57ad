#include <array>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "core/element_type.h"
#include "core/float_environment.h"
#include "core/layout.h"
#include "halfpixel/quantize.h"
#include "operators/quantize/conventions/evaluator.h"
#include "operators/quantize/conventions/profiles.h"
#include "operators/quantize/cpu/program.h"
#include "operators/quantize/spec.h"

namespace halfpixel {
namespace {

// A tensor that a run reads or writes.
struct Operand {
  std::string_view name;
  ByteRange range;
};

struct NamedLayout {
  std::string_view name;
  const TensorLayout* layout = nullptr;  // Null if absent.
};

TensorLayout output_layout(std::string_view name, const QuantizeSpec& spec,
                           const std::vector<std::int64_t>& strides) {
  const std::string what = std::string(name) + ": the output";
  TensorLayout output =
      with_strides({spec.output_type, spec.input.shape, strides}, what, spec.packing);
  require_distinct_elements(output, what);
  return output;
}

std::optional<TensorLayout> layout_of(const std::optional<TensorView>& view) {
  return view ? std::optional(view->layout) : std::nullopt;
}

// The kernels give the answer, and the evaluator gives a convention's bits.
using Method = std::variant<cpu::QuantizeProgram, conventions::QuantizeEvaluator>;

Method method_for(const QuantizeSpec& spec, const TensorLayout& output,
                  const std::optional<Convention>& like, bool dynamic) {
  const auto choices =
      like ? conventions::choices_for(*like, spec, dynamic) : conventions::Choices{};
  if (choices != conventions::Choices{}) return conventions::QuantizeEvaluator(spec, choices);
  return Method(std::in_place_type<cpu::QuantizeProgram>, spec, output);
}

constexpr std::string_view kDynamic = "dynamic_quantize_linear";

}  // namespace

struct detail::QuantizeState {
  // `given` lists the parameters that the caller supplies.
  QuantizeState(std::string_view operator_name, const QuantizeSpec& spec,
                std::initializer_list<NamedLayout> given,
                const std::vector<std::int64_t>& output_strides,
                const std::optional<Convention>& like)
      : name(operator_name),
        output(output_layout(name, spec, output_strides)),
        input_range(byte_range(spec.input, spec.packing)),
        output_range(byte_range(output, spec.packing)),
        method(method_for(spec, output, like, name == kDynamic)) {
    if (like && like->definition().profile != nullptr) {
      guard.emplace(*like->definition().profile, spec, name == kDynamic);
    }
    for (const auto& [what, layout] : given) {
      if (layout == nullptr) continue;
      parameters.push_back({what, byte_range(with_strides(*layout, what), spec.packing)});
    }
  }

  [[noreturn]] void refuse(const std::string& fault) const {
    throw Error(std::string(name) + ": " + fault);
  }

  void require_data(const Operand& operand, const void* data) const {
    if (data == nullptr && operand.range.begin != operand.range.end) {
      refuse(std::string(operand.name) + " is a null pointer");
    }
  }

  void check_arguments(const void* input, std::span<const void* const> values,
                       const void* destination) const {
    const auto check_source = [&](const Operand& operand, const void* data) {
      require_data(operand, data);
      if (overlap(data, operand.range, destination, output_range)) {
        refuse("the output overlaps " + std::string(operand.name) +
               " in memory; it cannot be written in place");
      }
    };
    require_data({"the output", output_range}, destination);
    check_source({"the input", input_range}, input);
    for (std::size_t i = 0; i < values.size(); ++i) check_source(parameters[i], values[i]);
    if (guard) {
      const DefaultFloatEnvironment environment;
      guard->check(input, values);
    }
  }

  void run(const void* input, std::span<const void* const> values, void* destination,
           const Execution& execution) const {
    check_arguments(input, values, destination);
    compute(input, values, destination, execution);
  }

  void compute(const void* input, std::span<const void* const> values, void* destination,
               const Execution& execution) const {
    if (const auto* const program = std::get_if<cpu::QuantizeProgram>(&method)) {
      program->run(static_cast<const std::byte*>(input), values,
                   static_cast<std::byte*>(destination), execution);
    } else {
      std::get<conventions::QuantizeEvaluator>(method).run(input, values, destination, execution,
                                                           output.strides);
    }
  }

  [[nodiscard]] DynamicQuantization choose_quantization(const void* input,
                                                        const Execution& execution) const {
    if (const auto* const program = std::get_if<cpu::QuantizeProgram>(&method)) {
      return program->choose_quantization(static_cast<const std::byte*>(input), execution);
    }
    const DefaultFloatEnvironment environment;
    const auto& evaluator = std::get<conventions::QuantizeEvaluator>(method);
    return evaluator.choose_quantization(evaluator.range_of(input));
  }

  void run_linear(const void* input, const void* scale, const void* zero_point, void* destination,
                  const Execution& execution) const {
    if (zero_point != nullptr && parameters.size() == 1) {
      refuse("a zero point is given, but the plan was made without one");
    }
    const std::array values{scale, zero_point};
    run(input, std::span(values).first(parameters.size()), destination, execution);
  }

  std::string_view name;
  TensorLayout output;
  ByteRange input_range;
  ByteRange output_range;
  std::vector<Operand> parameters;
  Method method;
  std::optional<conventions::ValueGuard> guard;
};

namespace {

std::shared_ptr<const detail::QuantizeState> make_state(
    std::string_view name, const QuantizeSpec& spec, std::initializer_list<NamedLayout> given,
    const std::vector<std::int64_t>& output_strides, const std::optional<Convention>& like) {
  const DefaultFloatEnvironment environment;
  return std::make_shared<const detail::QuantizeState>(name, spec, given, output_strides, like);
}

}  // namespace

QuantizePlan::QuantizePlan(const TensorLayout& input, const TensorLayout& scale,
                           const std::optional<TensorLayout>& zero_point,
                           const QuantizeOptions& options,
                           const std::vector<std::int64_t>& output_strides)
    : state_(make_state(
          "quantize_linear", read_quantize(input, scale, zero_point, options),
          {{"the scale", &scale}, {"the zero point", zero_point ? &*zero_point : nullptr}},
          output_strides, options.like)) {}

const TensorLayout& QuantizePlan::output() const { return state_->output; }

void QuantizePlan::run(const void* input, const void* scale, const void* zero_point, void* output,
                       const Execution& execution) const {
  state_->run_linear(input, scale, zero_point, output, execution);
}

DequantizePlan::DequantizePlan(const TensorLayout& input, const TensorLayout& scale,
                               const std::optional<TensorLayout>& zero_point,
                               const DequantizeOptions& options,
                               const std::vector<std::int64_t>& output_strides)
    : state_(make_state(
          "dequantize_linear", read_dequantize(input, scale, zero_point, options),
          {{"the scale", &scale}, {"the zero point", zero_point ? &*zero_point : nullptr}},
          output_strides, options.like)) {}

const TensorLayout& DequantizePlan::output() const { return state_->output; }

void DequantizePlan::run(const void* input, const void* scale, const void* zero_point, void* output,
                         const Execution& execution) const {
  state_->run_linear(input, scale, zero_point, output, execution);
}

DynamicQuantizePlan::DynamicQuantizePlan(const TensorLayout& input,
                                         const std::vector<std::int64_t>& output_strides,
                                         const std::optional<Convention>& like)
    : state_(make_state(kDynamic, read_dynamic_quantize(input), {}, output_strides, like)) {}

const TensorLayout& DynamicQuantizePlan::output() const { return state_->output; }

DynamicQuantization DynamicQuantizePlan::run(const void* input, void* output,
                                             const Execution& execution) const {
  state_->check_arguments(input, {}, output);
  const DynamicQuantization chosen = state_->choose_quantization(input, execution);
  const std::array<const void*, 2> values{&chosen.scale, &chosen.zero_point};
  state_->compute(input, values, output, execution);
  return chosen;
}

FakeQuantizePlan::FakeQuantizePlan(const TensorLayout& input,
                                   const FakeQuantizeBounds<TensorLayout>& bounds,
                                   std::int64_t levels,
                                   const std::vector<std::int64_t>& output_strides,
                                   const std::optional<Convention>& like)
    : state_(make_state("fake_quantize", read_fake_quantize(input, bounds, levels),
                        {{"input_low", &bounds.input_low},
                         {"input_high", &bounds.input_high},
                         {"output_low", &bounds.output_low},
                         {"output_high", &bounds.output_high}},
                        output_strides, like)) {}

const TensorLayout& FakeQuantizePlan::output() const { return state_->output; }

void FakeQuantizePlan::run(const void* input, const FakeQuantizeBounds<const void*>& bounds,
                           void* output, const Execution& execution) const {
  const std::array values{bounds.input_low, bounds.input_high, bounds.output_low,
                          bounds.output_high};
  state_->run(input, values, output, execution);
}

void quantize_linear(const TensorView& input, const TensorView& scale,
                     const std::optional<TensorView>& zero_point, const QuantizeOptions& options,
                     void* output, const Execution& execution) {
  QuantizePlan(input.layout, scale.layout, layout_of(zero_point), options)
      .run(input.data, scale.data, zero_point ? zero_point->data : nullptr, output, execution);
}

void dequantize_linear(const TensorView& input, const TensorView& scale,
                       const std::optional<TensorView>& zero_point,
                       const DequantizeOptions& options, void* output, const Execution& execution) {
  DequantizePlan(input.layout, scale.layout, layout_of(zero_point), options)
      .run(input.data, scale.data, zero_point ? zero_point->data : nullptr, output, execution);
}

DynamicQuantization dynamic_quantize_linear(const TensorView& input, void* output,
                                            const Execution& execution,
                                            const std::optional<Convention>& like) {
  return DynamicQuantizePlan(input.layout, {}, like).run(input.data, output, execution);
}

void fake_quantize(const TensorView& input, const FakeQuantizeBounds<TensorView>& bounds,
                   std::int64_t levels, void* output, const Execution& execution,
                   const std::optional<Convention>& like) {
  const auto& [input_low, input_high, output_low, output_high] = bounds;
  FakeQuantizePlan(input.layout,
                   {input_low.layout, input_high.layout, output_low.layout, output_high.layout},
                   levels, {}, like)
      .run(input.data, {input_low.data, input_high.data, output_low.data, output_high.data}, output,
           execution);
}

FakeQuantizeBounds<float> fake_quantize_bounds(float scale, std::int64_t zero_point,
                                               ElementType type) {
  const TypeFacts facts = facts_of(type);
  if (!facts.is_int() || facts.bits > 16) {
    throw TypeError("fake_quantize_bounds: the type is " + std::string(facts.name) +
                    "; it must be an integer type of at most 16 bits");
  }
  if (zero_point < facts.lowest() || zero_point > facts.highest()) {
    throw Error("fake_quantize_bounds: the zero point is " + std::to_string(zero_point) + "; for " +
                std::string(facts.name) + " it must be from " + std::to_string(facts.lowest()) +
                " to " + std::to_string(facts.highest()));
  }
  const std::array steps{static_cast<std::int32_t>(facts.lowest() - zero_point),
                         static_cast<std::int32_t>(facts.highest() - zero_point)};
  std::array<float, 2> ends{};
  dequantize_linear({steps.data(), {ElementType::int32, {2}}}, {&scale}, std::nullopt, {},
                    ends.data(), {.threads = 1});
  return {ends[0], ends[1], static_cast<float>(facts.lowest()),
          static_cast<float>(facts.highest())};
}

}  // namespace halfpixel
