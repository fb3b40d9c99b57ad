#include "operators/resize/operators.h"

#include <algorithm>
#include <numeric>

#include "cases/data.h"
#include "core/layout.h"
#include "core/made_once.h"
#include "halfpixel/resize.h"
#include "operators/key_values.h"
#include "operators/resize/audit/hazards.h"
#include "operators/resize/cases/cases.h"
#include "operators/resize/diagnosis/problem.h"
#include "operators/resize/names.h"
#include "operators/resize/profiles/profiles.h"
#include "operators/resize/reference/resize.h"
#include "operators/unit.h"

namespace halfpixel {
namespace {

// Leaves the option as it is unless the node states it.
template <class Enum, class Option>
void read_name(const Operation& resize, std::string_view name,
               std::span<const std::string_view> values, Option& option) {
  if (!resize.attributes.contains(name)) return;
  const std::string given = resize.attribute(name, std::string());
  const conventions::Named<Enum> known{{values.begin(), values.end()}};
  const std::optional<Enum> value = known.parse(given);
  if (!value) {
    throw Error("resize: " + std::string(name) + " is '" + given + "'; use " + known.allowed());
  }
  option = *value;
}

void read_flag(const Operation& resize, std::string_view name, Defaulted<bool>& option) {
  if (!resize.attributes.contains(name)) return;
  const auto value = resize.attribute<std::int64_t>(name, 0);
  if (value != 0 && value != 1) {
    throw Error("resize: " + std::string(name) + " is " + std::to_string(value) +
                ", but must be 0 or 1");
  }
  option = value == 1;
}

// Null if it is absent or empty.
const Tensor* list_named(const Operation& resize, std::string_view name) {
  const Tensor* const list = resize.operand(name);
  if (list == nullptr || list->size() == 0) return nullptr;
  if (list->shape().size() == 1) return list;
  throw Error("resize: " + std::string(name) + " has shape " + to_text(list->shape()) +
              "; it needs one axis");
}

std::vector<double> reals_named(const Operation& resize, std::string_view name) {
  const Tensor* const list = list_named(resize, name);
  return list != nullptr ? values_of(*list) : std::vector<double>{};
}

Shape sizes_of(const Operation& resize) {
  const Tensor* const list = list_named(resize, "sizes");
  Shape sizes;
  for (std::int64_t i = 0; list != nullptr && i < list->size(); ++i) {
    sizes.push_back(static_cast<std::int64_t>(list->bits(i)));
  }
  return sizes;
}

Settings settings_of(const ResizeOptions& options, std::int64_t rank) {
  Shape axes = options.axes;
  for (std::int64_t& axis : axes) axis += axis < 0 ? rank : 0;
  if (axes.empty()) {
    axes.resize(rank);
    std::iota(axes.begin(), axes.end(), 0);
  }
  const auto text = [](auto value) { return std::string(name_of(value)); };
  return {{"mode", text(options.mode.value())},
          {"coordinate_transformation_mode", text(options.coordinate_transformation_mode.value())},
          {"nearest_mode", text(options.nearest_mode.value())},
          {"cubic_coeff_a", options.cubic_coeff_a.value()},
          {"exclude_outside", std::int64_t{options.exclude_outside.value()}},
          {"antialias", std::int64_t{options.antialias.value()}},
          {"extrapolation_value", double{options.extrapolation_value}},
          {"keep_aspect_ratio_policy", text(options.keep_aspect_ratio_policy)},
          {"axes", axes},
          {"scales", options.scales},
          {"sizes", options.sizes},
          {"roi", options.roi}};
}

class KeptPlan final : public Plan {
 public:
  KeptPlan(const TensorLayout& input, const ResizeOptions& options)
      : plan_(input, options,
              dense_strides(resize_output(input, options).shape, has_channels_last(input))) {}

  [[nodiscard]] std::vector<TensorLayout> outputs() const override { return {plan_.output()}; }

  void run(std::span<const void* const> data, std::span<void* const> outputs,
           const Execution& execution) const override {
    plan_.run(data[0], outputs[0], execution);
  }

 private:
  ResizePlan plan_;
};

class Resize final : public Operator {
 public:
  explicit Resize(Schema schema) : schema_(std::move(schema)) {}

  [[nodiscard]] const Schema& schema() const override { return schema_; }

  [[nodiscard]] Settings settings(const Operation& operation) const override {
    ResizeOptions options = resize_options(operation);
    options.extrapolation_value =
        static_cast<float>(operation.attribute("extrapolation_value", 0.0));
    return settings_of(options, std::ssize(input_of(operation).layout.shape));
  }

  [[nodiscard]] std::vector<TensorLayout> outputs(const Operation& operation,
                                                  const Like& like) const override {
    return {resize_output(input_of(operation).layout, options_like(operation, like))};
  }

  void run(const Operation& operation, std::span<void* const> outputs, const Like& like,
           const Execution& execution) const override {
    const TensorView x = input_of(operation);
    resize(x.data, x.layout, options_like(operation, like), outputs[0], execution);
  }

  [[nodiscard]] std::unique_ptr<Plan> plan(const Operation& operation,
                                           const Like& like) const override {
    return std::make_unique<KeptPlan>(input_of(operation).layout, options_like(operation, like));
  }

  void reference(const Operation& operation, std::span<void* const> outputs) const override {
    const TensorView x = input_of(operation);
    reference::resize(x.data, x.layout, resize_options(operation), outputs[0]);
  }

  [[nodiscard]] std::unique_ptr<diagnose::Problem> problem(
      const Operation& operation, const Observation& observation,
      const Execution& execution) const override {
    return diagnose::resize_problem(input_of(operation), options_like(operation, {}), execution,
                                    observation.uncertainty);
  }

  // Those of Resize itself have cases of the other two.
  [[nodiscard]] std::vector<cases::Family> families() const override {
    std::vector<cases::Family> all;
    if (this != &resize_operator()) return all;
    for (const auto some : {cases::resize_geometry_families(), cases::resize_value_families(),
                            cases::resize_counter_families()}) {
      all.insert(all.end(), some.begin(), some.end());
    }
    return all;
  }

  void describe(const Operation& operation, cases::Traits& traits) const override {
    cases::describe_resize(operation, traits);
  }

  [[nodiscard]] std::vector<cases::Data> kinds_of_data(const Operation& operation) const override {
    using enum cases::Data;
    return cases::kinds_of_samples(operation, {ties, flat, impulses});
  }

  void fill(Operation& operation, cases::Data data, cases::Draw& draw) const override {
    cases::fill_samples(operation.data(), data, draw);
  }

  [[nodiscard]] cases::Edits edits(const Operation& operation) const override {
    return cases::resize_edits(operation);
  }

  [[nodiscard]] audit::Findings hazards(const Operation& operation,
                                        const audit::Question& question) const override {
    return audit::resize_hazards(dense_layout(operation.operands.front()),
                                 resize_options(operation), question);
  }

 private:
  static TensorView input_of(const Operation& operation) {
    return operation.operands.front().view();
  }

  static ResizeOptions options_like(const Operation& operation, const Like& like) {
    ResizeOptions options = resize_options(operation);
    if (like) options.like = conventions::called_by(conventions::Caller::node, *like);
    const auto chosen =
        like ? like->definition().choices.in(conventions::Scope::resize).attributes.mode
             : std::nullopt;
    if (operation.is_text && chosen.value_or(options.mode) != ResizeMode::nearest) {
      throw TypeError("resize: x holds strings, which allow mode 'nearest' only (R6)");
    }
    return options;
  }

  Schema schema_;
};

Schema resize_schema(const char* name, std::vector<int> versions) {
  Schema schema{.name = name,
                .spellings = {{"", name, std::move(versions)}},
                // Exporters leave out Resize-11's roi and scales although ONNX requires them.
                .inputs = {{"X", Role::data},
                           {"roi", Role::parameter, true},
                           {"scales", Role::parameter, true},
                           {"sizes", Role::parameter, true}},
                .outputs = {"Y"},
                .defaults = settings_of({}, 0),
                .modes = {kOnnxModes.begin(), kOnnxModes.end()},
                .layouts = {cases::kLayouts.begin(), cases::kLayouts.end()}};
  schema.layouts.push_back(cases::kOtherLayout);
  return schema;
}

Resize make_resize() { return Resize(resize_schema("Resize", {10, 11, 13, 18, 19})); }
Resize make_upsample() { return Resize(resize_schema("Upsample", {7, 9})); }

Resize make_unit() {
  Schema schema = unit_schema("QuantizedResize", resize_operator().schema());
  schema.unit_of.push_back(upsample_operator().schema().name);
  return Resize(std::move(schema));
}

}  // namespace

const Operator& resize_operator() { return made_once<Resize, make_resize>(); }
const Operator& upsample_operator() { return made_once<Resize, make_upsample>(); }
const Operator& quantized_resize_operator() { return made_once<Resize, make_unit>(); }

std::vector<const Operator*> resize_operators() {
  return {&resize_operator(), &upsample_operator(), &quantized_resize_operator()};
}

ResizeOptions resize_options(const Operation& resize) {
  ResizeOptions options{.scales = resize.attribute("scales", reals_named(resize, "scales")),
                        .sizes = sizes_of(resize),
                        .axes = resize.attribute("axes", Shape{}),
                        .roi = reals_named(resize, "roi"),
                        .output_type = unit_output_type(resize),
                        .declared_shape = resize.declared_shape,
                        .input_quantization = quantization_of(resize, "X"),
                        .output_quantization = quantization_of(resize, "y")};
  if (resize.opset < 11) {  // R3
    const std::string mode = resize.attribute<std::string>("mode", "nearest");
    if (mode != "nearest" && mode != "linear") {
      throw Error("resize: mode is '" + mode + "'; before opset 11 it is 'nearest' or 'linear'");
    }
    options.coordinate_transformation_mode = CoordinateTransformation::asymmetric;
    options.nearest_mode = NearestMode::opset10;
  }
  read_name<ResizeMode>(resize, "mode", kOnnxModes, options.mode);
  read_name<CoordinateTransformation>(resize, "coordinate_transformation_mode", kTransformations,
                                      options.coordinate_transformation_mode);
  read_name<NearestMode>(resize, "nearest_mode", kNearestModes, options.nearest_mode);
  read_name<AspectRatioPolicy>(resize, "keep_aspect_ratio_policy", kPolicies,
                               options.keep_aspect_ratio_policy);
  read_flag(resize, "antialias", options.antialias);
  read_flag(resize, "exclude_outside", options.exclude_outside);
  if (resize.attributes.contains("cubic_coeff_a")) {
    options.cubic_coeff_a = resize.attribute("cubic_coeff_a", 0.0);
  }
  // Outside a crop, a string is empty (R3).
  options.extrapolation_value =
      resize.is_text ? 0 : static_cast<float>(resize.attribute("extrapolation_value", 0.0));
  return options;
}

}  // namespace halfpixel
