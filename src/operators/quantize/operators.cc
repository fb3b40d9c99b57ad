#include "operators/quantize/operators.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/layout.h"
#include "core/made_once.h"
#include "operators/quantize/audit/hazards.h"
#include "operators/quantize/cases/cases.h"
#include "operators/quantize/diagnosis/problem.h"
#include "operators/quantize/reference/quantize.h"

namespace halfpixel {
namespace {

using enum ElementType;

// `precision` stands in where the options state none.
Settings settings_of(const QuantizerCall& call, std::string_view precision) {
  if (call.kind == Quantizer::dynamic_quantize) return {};
  if (call.kind == Quantizer::fake_quantize) return {{"levels", call.levels}};
  const QuantizeOptions& options = call.options;
  const std::int64_t rank = std::ssize(call.input.layout.shape);
  Settings all{{"axis", options.axis + (options.axis < 0 ? rank : 0)},
               {"block_size", options.block_size}};
  if (call.kind == Quantizer::dequantize) return all;
  if (options.precision) precision = facts_of(*options.precision).name;
  all.emplace_back("saturate", std::int64_t{options.saturate});
  // Gold's files have NumPy's name for it.
  all.emplace_back("precision",
                   std::string(precision == "float8e8m0" ? "float8e8m0fnu" : precision));
  return all;
}

Schema linear_schema(Quantizer kind) {
  const bool quantizes = kind == Quantizer::quantize;
  const char* const name = quantizes ? "QuantizeLinear" : "DequantizeLinear";
  const std::string side = quantizes ? "y" : "x";
  const std::vector floats{float32, float16};
  std::vector codes{int4, uint4, int8, uint8, int16, uint16};
  if (!quantizes) codes.push_back(int32);
  return {.name = name,
          .spellings = {{"", name, {10, 13, 19, 21, 23, 24, 25, 28}},
                        {.domain = "com.microsoft",
                         .op_type = name,
                         .versions = {1},
                         .input_types = {quantizes ? floats : codes, floats, codes},
                         .attributes = {{"axis", std::int64_t{}}}}},
          .inputs = {{"x", Role::data},
                     {side + "_scale", Role::scale},
                     {side + "_zero_point", Role::zero_point, true}},
          .outputs = {"y"}};
}

Schema schema_of(Quantizer kind) {
  switch (kind) {
    case Quantizer::quantize:
    case Quantizer::dequantize: return linear_schema(kind);
    case Quantizer::dynamic_quantize:
      return {.name = "DynamicQuantizeLinear",
              .spellings = {{"", "DynamicQuantizeLinear", {11}}},
              .inputs = {{"x", Role::data}},
              .outputs = {"y", "y_scale", "y_zero_point"}};
    case Quantizer::fake_quantize: break;
  }
  // As OpenVINO's ONNX front end reads it.
  const std::vector floats{float32, float16, bfloat16};
  return {
      .name = "FakeQuantize",
      .spellings = {{.domain = "org.openvinotoolkit",
                     .op_type = "FakeQuantize",
                     .versions = {1},
                     .input_types = {floats, floats, floats, floats, floats},
                     .attributes = {{"levels", std::int64_t{}}},
                     .required_attributes = {"levels"}}},
      .inputs = {{"X", Role::data}, {"input_low"}, {"input_high"}, {"output_low"}, {"output_high"}},
      .outputs = {"Y"}};
}

std::optional<ElementType> type_attribute(const Operation& operation, std::string_view name) {
  const auto code = operation.attribute<std::int64_t>(name, 0);
  if (code == 0) return std::nullopt;
  const auto type = static_cast<ElementType>(code);
  if (static_cast<std::int64_t>(type) == code && facts_of(type).bits != 0) return type;
  throw Error("quantizer: " + std::string(name) + " is " + std::to_string(code) +
              ", which is not ONNX's code for a numeric type");
}

void write_choice(const DynamicQuantization& chosen, std::span<void* const> outputs) {
  if (outputs.size() == 1) return;
  std::memcpy(outputs[1], &chosen.scale, sizeof chosen.scale);
  std::memcpy(outputs[2], &chosen.zero_point, sizeof chosen.zero_point);
}

class QuantizerOperator final : public Operator {
 public:
  explicit QuantizerOperator(Quantizer kind) : kind_(kind), schema_(schema_of(kind)) {
    schema_.modes = {"per-tensor", "per-axis", "blocked"};
    schema_.defaults = settings_of({.kind = kind}, "");
    schema_.keeps_shape = true;
  }

  [[nodiscard]] const Schema& schema() const override { return schema_; }

  [[nodiscard]] Settings settings(const Operation& operation) const override {
    const QuantizerCall call = quantizer_call(kind_, operation);
    return settings_of(
        call, call.parameters.empty() ? "" : facts_of(call.parameters[0].layout.type).name);
  }

  [[nodiscard]] std::vector<TensorLayout> outputs(const Operation& operation,
                                                  const Like& /*like*/) const override {
    const QuantizeSpec spec = quantizer_call(kind_, operation).spec();
    const TensorLayout y{spec.output_type, spec.input.shape};
    if (kind_ != Quantizer::dynamic_quantize) return {y};
    return {y, {float32}, {uint8}};
  }

  void run(const Operation& operation, std::span<void* const> outputs, const Like& like,
           const Execution& execution) const override {
    QuantizerCall call = quantizer_call(kind_, operation);
    call.options.like = like;
    write_choice(call.run(outputs[0], execution), outputs);
  }

  void reference(const Operation& operation, std::span<void* const> outputs) const override {
    const QuantizerCall call = quantizer_call(kind_, operation);
    const QuantizeSpec spec = call.spec();
    std::vector<const void*> parameters = call.parameter_data();
    DynamicQuantization chosen;
    if (kind_ == Quantizer::dynamic_quantize) {
      chosen = reference::choose_quantization(spec, call.input.data);
      parameters = {&chosen.scale, &chosen.zero_point};
    }
    reference::quantize(spec, call.input.data, parameters, outputs[0]);
    write_choice(chosen, outputs);
  }

  [[nodiscard]] std::unique_ptr<diagnose::Problem> problem(
      const Operation& operation, const Observation& observation,
      const Execution& execution) const override {
    const auto seen = [&]<class T>(std::size_t index, std::optional<T>& value) {
      if (index >= observation.later_outputs.size()) return;
      const std::optional<Tensor>& output = observation.later_outputs[index];
      if (!output) return;
      if (output->size() != 1) {
        throw Error(std::string("explain: ") + (index == 0 ? "scale" : "zero_point") +
                    " has shape " + to_text(output->shape()) + ", but must be one value");
      }
      value = static_cast<T>(output->value(0));
    };
    diagnose::ObservedChoice observed;
    seen(0, observed.scale);
    seen(1, observed.zero_point);
    // Codes print exactly.
    const bool gives_codes = kind_ == Quantizer::quantize || kind_ == Quantizer::dynamic_quantize;
    return diagnose::quantize_problem(quantizer_call(kind_, operation), execution,
                                      gives_codes ? Uncertainty{} : observation.uncertainty,
                                      observed);
  }

  // Those of QuantizeLinear have cases of the other three.
  [[nodiscard]] std::vector<cases::Family> families() const override {
    std::vector<cases::Family> all;
    if (kind_ != Quantizer::quantize) return all;
    for (const auto some : {cases::quantize_families(), cases::quantize_counter_families()}) {
      all.insert(all.end(), some.begin(), some.end());
    }
    return all;
  }

  void describe(const Operation& operation, cases::Traits& traits) const override {
    cases::describe_quantizer(kind_, operation, traits);
  }

  [[nodiscard]] std::vector<cases::Data> kinds_of_data(const Operation& operation) const override {
    using enum cases::Data;
    if (kind_ == Quantizer::dequantize) return cases::kinds_of_samples(operation);
    if (!operation.data().scalar().is_float()) return {noise, extremes, ties};
    return {noise, extremes, ties, tiny, nan, infinities};
  }

  void fill(Operation& operation, cases::Data data, cases::Draw& draw) const override {
    if (kind_ == Quantizer::dequantize || data == cases::Data::tiny) {
      cases::fill_samples(operation.data(), data, draw);
    } else {
      cases::fill_quantizer(kind_, operation, data, draw);
    }
  }

  [[nodiscard]] cases::Edits edits(const Operation& operation) const override {
    return cases::quantizer_edits(kind_, operation);
  }

  [[nodiscard]] audit::Findings hazards(const Operation& operation,
                                        const audit::Question& question) const override {
    QuantizerCall call = quantizer_call(kind_, operation);
    call.input.layout = dense_layout(operation.operands.front());
    if (kind_ != Quantizer::quantize) {
      return audit::quantizer_doubts(call.spec(), call.parameter_data(), question);
    }
    return audit::quantize_hazards(call.input.layout, call.parameters.at(0), call.zero_point(),
                                   call.options, question);
  }

 private:
  Quantizer kind_;
  Schema schema_;
};

template <Quantizer kKind>
QuantizerOperator make() {
  return QuantizerOperator(kKind);
}

template <Quantizer kKind>
const Operator& only() {
  return made_once<QuantizerOperator, make<kKind>>();
}

}  // namespace

const Operator& quantizer_operator(Quantizer kind) {
  switch (kind) {
    case Quantizer::quantize: return only<Quantizer::quantize>();
    case Quantizer::dequantize: return only<Quantizer::dequantize>();
    case Quantizer::dynamic_quantize: return only<Quantizer::dynamic_quantize>();
    case Quantizer::fake_quantize: break;
  }
  return only<Quantizer::fake_quantize>();
}

std::vector<const Operator*> quantize_operators() {
  return {&only<Quantizer::quantize>(), &only<Quantizer::dequantize>(),
          &only<Quantizer::dynamic_quantize>(), &only<Quantizer::fake_quantize>()};
}

QuantizerCall quantizer_call(Quantizer kind, const Operation& operation) {
  const QuantizeOptions usual;
  const auto saturate = operation.attribute<std::int64_t>("saturate", usual.saturate ? 1 : 0);
  if (saturate != 0 && saturate != 1) {
    throw Error("quantizer: saturate is " + std::to_string(saturate) + ", but must be 0 or 1");
  }
  // ONNX Runtime's text for its own quantizers says that no axis means per tensor, but its kernels
  // take axis 1 too.
  QuantizerCall call{.kind = kind,
                     .input = operation.operands.front().view(),
                     .options = {.axis = operation.attribute("axis", usual.axis),
                                 .block_size = operation.attribute("block_size", usual.block_size),
                                 .output_type = type_attribute(operation, "output_dtype"),
                                 .precision = type_attribute(operation, "precision"),
                                 .saturate = saturate == 1,
                                 .packing = Packing::byte_each},
                     .levels = operation.attribute<std::int64_t>("levels", 0)};
  for (const Operand& each : std::span(operation.operands).subspan(1)) {
    call.parameters.push_back(each.view());
  }
  const bool is_linear = kind == Quantizer::quantize || kind == Quantizer::dequantize;
  if (is_linear && operation.opset >= 10 && operation.opset < 13) {
    const Shape& scale = call.parameters.at(0).layout.shape;
    if (element_count(scale) != 1) {
      throw Error("quantizer: the scale has shape " + to_text(scale) +
                  "; before opset 13 it is a scalar");
    }
  }
  return call;
}

}  // namespace halfpixel
