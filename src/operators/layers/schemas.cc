#include <algorithm>

#include "operators/layers/finish.h"
#include "operators/layers/operators.h"
#include "operators/layers/reading.h"
#include "operators/unit.h"

namespace halfpixel::layers {
namespace {

using Names = std::vector<std::string_view>;
using Integer = std::int64_t;

constexpr std::string_view kMicrosoft = "com.microsoft";

Settings operator+(Settings first, const Settings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Role role_named(std::string_view name) {
  if (name.starts_with('X')) return Role::data;
  if (name == "W" || name == "B") return Role::weights;
  if (name.ends_with("_scale")) return Role::scale;
  return name.ends_with("_zero_point") ? Role::zero_point : Role::parameter;
}

// read_layer() says why a missing scale is needed, so here all but the tensors are optional.
Schema schema_of(Spelling spelling, const Settings& defaults) {
  Schema schema{.name = spelling.op_type,
                .outputs = {"Y"},
                .defaults = defaults,
                .modes = {"per-tensor", "per-axis"},
                .is_layer = true};
  for (const std::string_view name : spelling.inputs) {
    const bool is_needed = name == "X" || name == "W" || (name == "X2" && spelling.repeated == 0);
    schema.inputs.push_back({std::string(name), role_named(name), !is_needed});
  }
  std::ranges::stable_partition(schema.inputs, [](const Input& each) { return each.name == "X"; });
  schema.spellings = {std::move(spelling)};
  return schema;
}

class Table {
 public:
  Table() {
    add_units_that_compute();
    add_units_that_move();
    add_integer_operators();
    add_microsofts();
  }

  std::vector<Named> rows;

 private:
  void unit(Kind kind, std::string_view name, std::vector<int> versions, Names inputs,
            const Settings& own = {}, bool takes_codes = false) {
    const Spelling spelling{"", name, std::move(versions), std::move(inputs),
                            kind == Kind::concat ? 1 : 0};
    const Settings clamp{{"activation_min", -kUnbounded}, {"activation_max", kUnbounded}};
    Schema schema = unit_schema(name, schema_of(spelling, own + clamp + scaled_));
    schema.spellings = {spelling};
    for (Input& each : schema.inputs) each.is_optional |= each.name == "y_scale";
    schema.takes_codes = takes_codes;
    rows.push_back({kind, Form::unit, std::move(schema)});
  }

  void add_units_that_compute() {
    using enum Kind;
    const Settings transposing{{"output_padding", Shape{}}};
    unit(conv, "Conv", {1, 11, 22}, {"X", "W", "B"}, conv_);
    unit(conv_transpose, "ConvTranspose", {1, 11, 22}, {"X", "W", "B"}, conv_ + transposing);
    unit(matmul, "MatMul", {1, 9, 13}, {"X", "W"});
    unit(gemm, "Gemm", {7, 9, 11, 13}, {"X", "W", "B"}, gemm_ + Settings{{"beta", 1.0}});
    unit(add, "Add", {7, 13, 14}, {"X", "X2"});
    unit(sub, "Sub", {7, 13, 14}, {"X", "X2"});
    unit(mul, "Mul", {7, 13, 14}, {"X", "X2"});
    unit(average_pool, "AveragePool", {1, 7, 10, 11, 19, 22}, {"X"}, pool_ + counting_);
    unit(global_average_pool, "GlobalAveragePool", {1, 22}, {"X"});
    unit(reduce_mean, "ReduceMean", {1, 11, 13, 18}, {"X", "axes"},
         {{"axes", Shape{}}, {"keepdims", Integer{1}}});
    unit(sigmoid, "Sigmoid", {6, 13}, {"X"});
    unit(tanh, "Tanh", {6, 13}, {"X"});
    unit(hard_sigmoid, "HardSigmoid", {6, 22}, {"X"}, {{"alpha", double{0.2F}}, {"beta", 0.5}});
    unit(hard_swish, "HardSwish", {14, 22}, {"X"});
    unit(leaky_relu, "LeakyRelu", {6, 16}, {"X"}, leaking_);
  }

  void add_units_that_move() {
    using enum Kind;
    const auto moving = [&](Kind kind, std::string_view name, std::vector<int> versions,
                            const Names& inputs, Settings own = {}) {
      // Its other inputs are lists, unless a setting says otherwise.
      for (const std::string_view each : inputs) {
        const auto is_it = [&](const auto& setting) { return setting.first == each; };
        if (!each.starts_with('X') && std::ranges::none_of(own, is_it))
          own.emplace_back(each, Shape{});
      }
      unit(kind, name, std::move(versions), inputs, own, /*takes_codes=*/true);
    };
    moving(max_pool, "MaxPool", {1, 8, 10, 11, 12, 22}, {"X"}, pool_);
    moving(relu, "Relu", {6, 13, 14}, {"X"});
    moving(clip, "Clip", {6, 11, 12, 13}, {"X", "min", "max"},
           {{"min", -kUnbounded}, {"max", kUnbounded}});
    moving(concat, "Concat", {4, 11, 13}, {"X", "X2"}, {{"axis", Integer{0}}});
    moving(identity, "Identity", {1, 13, 14, 16, 19, 21, 23, 24, 25}, {"X"});
    moving(reshape, "Reshape", {5, 13, 14, 19, 21, 23, 24, 25}, {"X", "shape"});
    moving(flatten, "Flatten", {1, 9, 11, 13, 21, 23, 24, 25}, {"X"}, {{"axis", Integer{1}}});
    moving(transpose, "Transpose", {1, 13, 21, 23, 24, 25}, {"X"}, {{"perm", Shape{}}});
    moving(squeeze, "Squeeze", {1, 11, 13, 21, 23, 24, 25}, {"X", "axes"});
    moving(unsqueeze, "Unsqueeze", {1, 11, 13, 21, 23, 24, 25}, {"X", "axes"});
    moving(slice, "Slice", {1, 10, 11, 13}, {"X", "starts", "ends", "axes", "steps"});
    moving(split, "Split", {2, 11, 13, 18}, {"X", "split"}, {{"axis", Integer{0}}});
    moving(pad, "Pad", {2, 11, 13, 18, 19, 21, 23, 24, 25}, {"X", "pads", "constant_value", "axes"},
           {{"mode", "constant"}, {"constant_value", 0.0}});
  }

  void add_integer_operators() {
    Names linear{"X",       "x_scale",      "x_zero_point", "W",
                 "w_scale", "w_zero_point", "y_scale",      "y_zero_point"};
    rows.push_back(
        {Kind::matmul, Form::qlinear, schema_of({"", "QLinearMatMul", {10, 21}, linear}, scaled_)});
    linear.emplace_back("B");
    rows.push_back(
        {Kind::conv, Form::qlinear, schema_of({"", "QLinearConv", {10}, linear}, conv_ + scaled_)});
    const Names sums{"X", "W", "x_zero_point", "w_zero_point"};
    rows.push_back({Kind::conv, Form::integer, schema_of({"", "ConvInteger", {10}, sums}, conv_)});
    rows.push_back({Kind::matmul, Form::integer, schema_of({"", "MatMulInteger", {10}, sums}, {})});
  }

  void microsofts(Kind kind, std::string_view name, Names inputs, const Settings& own = {},
                  const Settings& spelled = {}) {
    Spelling spelling{kMicrosoft, name, {1}, std::move(inputs), kind == Kind::concat ? 3 : 0};
    spelling.attributes = own + spelled;
    rows.push_back({kind, Form::qlinear, schema_of(std::move(spelling), own + scaled_)});
  }

  void add_microsofts() {
    using enum Kind;
    const Names one{"X", "x_scale", "x_zero_point", "y_scale", "y_zero_point"};
    const Names two{"X",        "x_scale",       "x_zero_point", "X2",
                    "x2_scale", "x2_zero_point", "y_scale",      "y_zero_point"};
    const Settings layout{{"channels_last", Integer{0}}};
    microsofts(gemm, "QGemm",
               {"X", "x_scale", "x_zero_point", "W", "w_scale", "w_zero_point", "B", "y_scale",
                "y_zero_point"},
               gemm_);
    microsofts(add, "QLinearAdd", two);
    microsofts(mul, "QLinearMul", two);
    microsofts(average_pool, "QLinearAveragePool", one, pool_ + counting_ + layout,
               {{"auto_pad", ""}});
    microsofts(global_average_pool, "QLinearGlobalAveragePool", one, layout);
    microsofts(sigmoid, "QLinearSigmoid", one);
    microsofts(leaky_relu, "QLinearLeakyRelu", one, leaking_);
    microsofts(concat, "QLinearConcat",
               {"y_scale", "y_zero_point", "X", "x_scale", "x_zero_point", "X2", "x2_scale",
                "x2_zero_point"},
               {{"axis", Integer{0}}});
  }

  Settings window_{
      {"kernel_shape", Shape{}}, {"strides", Shape{}}, {"dilations", Shape{}}, {"pads", Shape{}}};
  Settings conv_ = window_ + Settings{{"group", Integer{1}}};
  Settings pool_ = window_ + Settings{{"ceil_mode", Integer{0}}};
  Settings counting_{{"count_include_pad", Integer{0}}};
  Settings gemm_{{"transA", Integer{0}}, {"transB", Integer{0}}, {"alpha", 1.0}};
  Settings leaking_{{"alpha", double{0.01F}}};
  // What hardware is programmed with.
  Settings scaled_{{"y_lowest", Integer{0}},
                   {"y_highest", Integer{0}},
                   {"multipliers", Shape{}},
                   {"shifts", Shape{}}};
};

// M for each output channel, or for each input.
std::vector<conventions::Scales> scales_of(const Layer& layer, const Finisher& finisher) {
  std::vector<conventions::Scales> all;
  if (layer.work() == Work::products) {
    for (Integer column = 0; column < layer.products.weight_scales.columns; ++column) {
      all.push_back(finisher.scales(column));
    }
    return all;
  }
  const double step = layer.output.scale;
  if (layer.kind == Kind::mul) return {{layer.inputs[0].scale, layer.inputs[1].scale, step}};
  const double count = layer.work() == Work::mean ? static_cast<double>(layer.window.taps()) : 1;
  for (const Codes& each : layer.inputs) all.push_back({each.scale, 1, step, count});
  return all;
}

}  // namespace

std::vector<Named> all_schemas() { return Table().rows; }

Settings settings_of(const Operation& operation, const Layer& layer) {
  const Window& window = layer.window;
  Shape pads = window.each(&WindowAxis::before);
  std::ranges::copy(window.each(&WindowAxis::after), std::back_inserter(pads));
  Attributes known;
  if (window.rank > 0) {
    known = {{"kernel_shape", window.each(&WindowAxis::taps)},
             {"strides", window.each(&WindowAxis::stride)},
             {"dilations", window.each(&WindowAxis::dilation)},
             {"pads", pads}};
  }
  if (layer.gives_codes() && !layer.is_bare) {
    const Finisher finisher(layer, {});
    Shape multipliers;
    Shape shifts;
    for (const conventions::Scales& each : scales_of(layer, finisher)) {
      const auto [value, shift] = conventions::fixed_multiplier(
          multiplier_of(each, {.scaling = conventions::Scaling::fixed_point}));
      multipliers.push_back(value);
      shifts.push_back(shift);
    }
    known.insert({{"y_lowest", finisher.lowest()},
                  {"y_highest", finisher.highest()},
                  {"multipliers", multipliers},
                  {"shifts", shifts}});
  }
  const Reader reader(operation);
  Settings settings = operation.op->schema().defaults;
  for (auto& [name, value] : settings) {
    if (known.contains(name)) {
      value = known.at(name);
    } else if (const Shape* const list = std::get_if<Shape>(&value)) {
      value = reader.integers(name).value_or(*list);
    } else if (const double* const real = std::get_if<double>(&value)) {
      value = reader.real(name).value_or(*real);
    } else if (operation.attributes.contains(name)) {
      value = operation.attributes.at(name);
    }
  }
  return settings;
}

}  // namespace halfpixel::layers
