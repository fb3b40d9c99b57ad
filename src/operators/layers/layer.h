// A layer of a quantized network, checked, and the same however its node was spelled.
// docs/operators/layers.md has the rules I1 to I3.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/element_type.h"
#include "operation/operation.h"
#include "operators/layers/window.h"

namespace halfpixel::layers {

// The real operator.
enum class Kind : std::uint8_t {
  conv,
  conv_transpose,
  matmul,
  gemm,
  add,
  sub,
  mul,
  average_pool,
  global_average_pool,
  reduce_mean,
  max_pool,
  relu,
  clip,
  sigmoid,
  tanh,
  hard_sigmoid,
  hard_swish,
  leaky_relu,
  concat,
  identity,
  reshape,
  flatten,
  transpose,
  squeeze,
  unsqueeze,
  slice,
  split,
  pad,
};

// How the node comes by its scales.
enum class Form : std::uint8_t {
  unit,     // From the quantizers around it.
  qlinear,  // As its own inputs. A bias has the scale sx·sw.
  integer,  // It has none, and gives the sums (I1).
};

// What an output is made from.
enum class Work : std::uint8_t {
  products,   // Σ x·w
  mean,       // Σ x over a window.
  two_codes,  // One of each input.
  one_code,   // Which may have been moved, or be the greatest of a window.
};

// A data input. The layout is the view that the layer reads: it may be transposed, broadcast or
// cut.
struct Codes {
  TensorLayout layout;      // With its strides.
  std::int64_t offset = 0;  // In elements, from the operand's own first one.
  double scale = 1;
  std::int64_t zero = 0;

  [[nodiscard]] TensorView in(const void* data) const {
    return {static_cast<const std::byte*>(data) + (offset * facts_of(layout.type).bytes()), layout};
  }
};

inline constexpr double kUnbounded = std::numeric_limits<double>::infinity();

struct Output {
  ElementType type = ElementType::uint8;
  Shape shape{};
  bool channels_last = false;  // In memory.
  double scale = 1;
  std::int64_t zero = 0;
  // The real result is clamped to these, by the operator and any Relu or Clip after it.
  double low = -kUnbounded;
  double high = kUnbounded;

  void then_clamp(double least, double most);
  [[nodiscard]] TensorLayout layout() const;
};

// One value, or one for each column, each row, or each output.
struct Spread {
  std::vector<double> values{0};
  std::int64_t rows = 1;  // It repeats after so many.
  std::int64_t columns = 1;

  [[nodiscard]] double at(std::int64_t row, std::int64_t column) const {
    return values[(rows > 1 ? row % rows * columns : 0) + (columns > 1 ? column : 0)];
  }
};

// Conv, MatMul and Gemm as matrix products, one for each group. A row is an output pixel. Its terms
// are the window's taps in row-major order, and within each the group's channels.
struct Products {
  std::int64_t groups = 1;
  std::int64_t channels = 1;  // Of the input, in a group.
  std::int64_t columns = 1;   // Of the output, in a group.
  // A Conv's groups lie side by side in each pixel. A MatMul's are whole matrices, one after
  // another.
  bool groups_are_matrices = false;
  TensorView weights{};  // Row-major order runs over groups, columns and terms. It is borrowed.

  Spread input_scales{{1}};
  Spread input_zeros{};
  Spread weight_scales{{1}};
  Spread weight_zeros{};
  Spread bias{};                        // Its codes less their zero point, or real numbers.
  std::optional<Spread> bias_scales{};  // Absent where the scale is that of the sum.
  bool states_zero_points = false;      // Those of the input and of the weights.
  bool has_bias = false;
  bool has_real_bias = false;

  [[nodiscard]] bool is_depthwise() const {
    return channels == 1 && columns == 1 && !groups_are_matrices;
  }
  // How many elements a pixel has, and how far apart the groups' parameters are.
  [[nodiscard]] std::int64_t input_pitch() const { return channels * side_by_side(); }
  [[nodiscard]] std::int64_t output_pitch() const { return columns * side_by_side(); }
  [[nodiscard]] std::int64_t side_by_side() const { return groups_are_matrices ? 1 : groups; }
  [[nodiscard]] std::int64_t first_column(std::int64_t group) const {
    return groups_are_matrices ? 0 : group * columns;
  }
};

struct Padding {
  enum class Mode : std::uint8_t { constant, edge, reflect, wrap };

  Shape before;
  Mode mode = Mode::constant;
  double value = 0;  // A real number; outside any unit, a code.

  // The index that an output reads on an axis, or −1 for the constant.
  [[nodiscard]] std::int64_t source(std::size_t axis, std::int64_t index,
                                    std::int64_t length) const;
};

struct Layer {
  Kind kind = Kind::conv;
  Form form = Form::unit;
  // A node that is in no unit moves or clamps integers as they are: its scales are all 1.
  bool is_bare = false;
  std::vector<Codes> inputs{};
  Output output{};
  ElementType reals = ElementType::float32;  // What a unit's DequantizeLinear gives.
  double alpha = 1;
  double beta = 1;

  // For Conv and the pools, whose input is seen as [N, spatial..., C]. The sums of a mean are
  // products too, with no weights.
  Window window{};
  Products products{};
  bool counts_padding = false;

  // The inputs of other layers of one code lie one after another along this axis of the output.
  std::size_t axis = 0;
  std::optional<Padding> padding{};
  // Moved in row-major order, whatever the shape.
  bool reshapes = false;

  [[nodiscard]] Work work() const;
  [[nodiscard]] std::int64_t outputs() const { return element_count(output.shape); }
  [[nodiscard]] bool gives_codes() const {
    return form != Form::integer && facts_of(output.type).is_int();
  }
};

// Reads no data's elements. Throws Error, naming the value, on all that does not fit.
Layer read_layer(Kind kind, Form form, const Operation& operation);

}  // namespace halfpixel::layers
