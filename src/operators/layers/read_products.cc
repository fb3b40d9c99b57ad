// MatMul and Gemm, and the parameters of every layer that has weights.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/layout.h"
#include "core/text.h"
#include "operators/layers/reading.h"
#include "operators/unit.h"

namespace halfpixel::layers {
namespace {

using enum ElementType;
using std::to_string;

// A sum is then a whole number below 2^53, which a double holds: 2^29 · 2^16 · 2^8.
constexpr std::int64_t kMostTerms = std::int64_t{1} << 29;

TensorLayout transposed(const TensorLayout& matrices) {
  std::vector<std::size_t> order(matrices.shape.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::swap(order.back(), order[order.size() - 2]);
  return permuted(matrices, order);
}

void add_axis(TensorLayout& layout, std::ptrdiff_t place) {
  layout.shape.insert(layout.shape.begin() + place, 1);
  layout.strides.insert(layout.strides.begin() + place, 0);
}

Shape batch_of(const TensorLayout& matrices) {
  return {matrices.shape.begin(), matrices.shape.end() - 2};
}

TensorLayout with_batch(const TensorLayout& matrices, Shape batch) {
  batch.insert(batch.end(), matrices.shape.end() - 2, matrices.shape.end());
  return broadcast_to(matrices, batch);
}

// In a unit, the axis of the DequantizeLinear must be the expected one.
bool is_along(const Reader& reader, const Layer& layer, std::string_view tensor,
              std::optional<std::size_t> axis) {
  if (!axis || layer.form != Form::unit) return axis.has_value();
  const std::string name = parameter_name(tensor, "_axis");
  const auto given = reader.operation.attribute<std::int64_t>(name, 1);
  return reader.axis(name, given, reader.view(tensor).layout.shape.size()) == *axis;
}

Spread by_column(const Reader& reader, const Layer& layer, std::string_view name,
                 std::vector<double> values, std::optional<std::size_t> axis) {
  if (values.size() == 1) return {std::move(values)};
  const Shape lengths = reader.view("W").layout.shape;
  if (axis && !is_along(reader, layer, "W", axis)) {
    reader.refuse(std::string(name) + " lies along axis " +
                  to_string(reader.operation.attribute<std::int64_t>("w_axis", 1)) +
                  " of W, but the output channels are axis " + to_string(*axis));
  }
  if (!axis || std::ssize(values) != lengths[*axis]) {
    reader.refuse(std::string(name) + " has " + to_string(values.size()) +
                  " values, for W of shape " + to_text(lengths) +
                  "; give one, or one for each output channel");
  }
  // A transposed Conv's groups share them.
  Spread spread{{}, 1, layer.products.output_pitch()};
  for (std::int64_t i = 0; i < spread.columns; ++i)
    spread.values.push_back(values[i % values.size()]);
  return spread;
}

Spread by_row(const Reader& reader, const Layer& layer, std::string_view name,
              std::vector<double> values, std::int64_t rows) {
  const auto count = std::ssize(values);
  if (count == 1) return {std::move(values)};
  const std::size_t rank = reader.view("X").layout.shape.size();
  const bool fits = count == rows || count * layer.products.columns == layer.outputs();
  if (!fits || rank < 2 || !is_along(reader, layer, "X", rank - 2)) {
    reader.refuse(std::string(name) + " has " + to_string(count) + " values, for " +
                  to_string(rows) + " rows; give one, or one for each row");
  }
  return {std::move(values), count, 1};
}

// A parameter of the bias, for each of its elements.
std::vector<double> along_bias(const Reader& reader, std::string_view name, const Shape& shape,
                               const std::vector<double>& values) {
  std::vector<double> each(element_count(shape), values.front());
  if (values.size() == 1) return each;
  const auto given = reader.operation.attribute<std::int64_t>("b_axis", 1);
  const std::size_t axis = shape.size() == 1 ? 0 : reader.axis("b_axis", given, shape.size());
  if (std::ssize(values) != shape[axis]) {
    reader.refuse(std::string(name) + " has " + to_string(values.size()) +
                  " values, for B of shape " + to_text(shape));
  }
  const std::int64_t run = axis + 1 == shape.size() ? 1 : shape.back();
  for (std::size_t i = 0; i < each.size(); ++i) each[i] = values[i / run % values.size()];
  return each;
}

void read_bias(const Reader& reader, const Tensor& bias, std::int64_t rows, Layer& layer) {
  Products& products = layer.products;
  const Shape& shape = bias.shape();
  const Shape full{rows, products.output_pitch()};
  const bool fits = layer.kind == Kind::gemm ? shape.size() <= 2 && broadcast(shape, full) == full
                                             : shape == Shape{full[1]};
  if (!fits) {
    reader.refuse("B has shape " + to_text(shape) + ", for " + to_string(full[1]) +
                  " output channels");
  }
  products.has_bias = true;
  products.bias = {values_of(bias), shape.size() == 2 ? shape[0] : 1,
                   shape.empty() ? 1 : shape.back()};
  const ElementType type = bias.layout().type;
  if (layer.form != Form::unit) {
    reader.require_type("B", type, {int32});
    return;
  }
  std::vector<double> scales = reader.scales("B");
  products.has_real_bias = scales.empty();
  if (products.has_real_bias) {
    reader.require_type("B", type, {float32, float16, bfloat16});
    if (!bias.extent().all_finite) reader.refuse("B has a value that is not finite");
    scales = {1};
  } else {
    reader.require_type("B", type, {int32, uint8, int8, uint16, int16});
  }
  const std::vector<double> zeros =
      along_bias(reader, "b_zero_point", shape, reader.zeros("B", type));
  for (std::size_t i = 0; i < zeros.size(); ++i) products.bias.values[i] -= zeros[i];
  products.bias_scales = {along_bias(reader, "b_scale", shape, scales), products.bias.rows,
                          products.bias.columns};
}

}  // namespace

void read_product_parameters(const Reader& reader, std::optional<std::size_t> axis,
                             std::int64_t rows, Layer& layer) {
  Products& products = layer.products;
  const ElementType type = products.weights.layout.type;
  if (layer.form != Form::integer && reader.scales("W").empty()) {
    reader.refuse("W comes from no DequantizeLinear, so it is no unit");
  }
  reader.require_type("W", type, {uint8, int8, uint4, int4});
  products.states_zero_points =
      reader.find("x_zero_point") != nullptr && reader.find("w_zero_point") != nullptr;
  if (layer.window.taps() * products.channels > kMostTerms) {
    reader.refuse("a sum has more than 2^29 terms");
  }
  checked_element_count(layer.output.type, layer.output.shape, "a layer's output");
  checked_element_count(int16, products.weights.layout.shape, "a layer's packed weights");
  const ElementType input = layer.inputs.front().layout.type;
  products.input_zeros = by_row(reader, layer, "x_zero_point", reader.zeros("X", input), rows);
  products.weight_zeros = by_column(reader, layer, "w_zero_point", reader.zeros("W", type), axis);
  if (layer.form == Form::integer) return;
  products.input_scales = by_row(reader, layer, "x_scale", reader.scales("X"), rows);
  products.weight_scales = by_column(reader, layer, "w_scale", reader.scales("W"), axis);
  if (const Tensor* const bias = reader.operation.operand("B")) {
    read_bias(reader, *bias, rows, layer);
  }
}

void read_matmul(const Reader& reader, Layer& layer) {
  TensorLayout& input = layer.inputs.front().layout;
  const TensorView given = reader.view("W");
  TensorLayout weights = given.layout;
  const std::size_t input_rank = input.shape.size();
  const std::size_t rank = weights.shape.size();
  const std::string shapes =
      "the shapes " + to_text(input.shape) + " and " + to_text(weights.shape);
  if (layer.kind == Kind::gemm ? input_rank != 2 || rank != 2 : input_rank == 0 || rank == 0) {
    reader.refuse(shapes + " are not those of matrices");
  }
  if (input_rank == 1) add_axis(input, 0);
  if (rank == 1) add_axis(weights, 1);
  if (reader.flag("transA")) input = transposed(input);
  if (!reader.flag("transB")) weights = transposed(weights);
  const std::optional<Shape> batch = broadcast(batch_of(input), batch_of(weights));
  if (!batch || input.shape.back() != weights.shape.back()) reader.refuse(shapes + " do not fit");

  Products& products = layer.products;
  const std::int64_t rows = input.shape.end()[-2];
  products.groups_are_matrices = true;
  products.channels = weights.shape.back();
  products.columns = weights.shape.end()[-2];
  layer.output.channels_last = false;
  layer.output.shape = *batch;
  if (input_rank > 1) layer.output.shape.push_back(rows);
  if (rank > 1) layer.output.shape.push_back(products.columns);

  input = with_batch(input, *batch);
  checked_element_count(input.type, input.shape, "a layer's input, once it is broadcast");
  // One matrix of weights serves the rows of the whole batch.
  const std::int64_t matrices = checked_element_count(uint8, *batch, "a layer's batch");
  const bool is_shared = element_count(batch_of(weights)) == 1;
  if (!is_shared) weights = with_batch(weights, *batch);
  products.groups = is_shared ? 1 : matrices;
  products.weights = {given.data, weights};
  layer.window.images = is_shared ? matrices * rows : rows;
  std::optional<std::size_t> axis;
  if (rank > 1) axis = reader.flag("transB") ? 0 : rank - 1;
  read_product_parameters(reader, axis, rows, layer);
}

}  // namespace halfpixel::layers
