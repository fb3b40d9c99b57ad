// What the parts of read_layer() share.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "operators/layers/layer.h"

namespace halfpixel::layers {

class Reader {
 public:
  explicit Reader(const Operation& read) : operation(read) {}

  // Throws "Conv: fault".
  [[noreturn]] void refuse(const std::string& fault) const;

  // Null if it is absent.
  [[nodiscard]] const Operand* find(std::string_view name) const;
  [[nodiscard]] TensorView view(std::string_view name) const;  // With its strides.

  // An input's values, or else the attribute's of that name, as older opsets have it.
  [[nodiscard]] std::optional<Shape> integers(std::string_view name) const;
  [[nodiscard]] std::optional<double> real(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name, bool absent = false) const;

  // From −rank to rank − 1, as one from 0.
  [[nodiscard]] std::size_t axis(std::string_view name, std::int64_t given, std::size_t rank) const;

  // Each is positive and finite. Empty if the tensor has no scale.
  [[nodiscard]] std::vector<double> scales(std::string_view tensor) const;
  // One 0 if the tensor has none.
  [[nodiscard]] std::vector<double> zeros(std::string_view tensor, ElementType type) const;

  void require_type(std::string_view name, ElementType type,
                    std::initializer_list<ElementType> allowed) const;

  const Operation& operation;
};

// Axis i of the result is axis order[i] of the layout.
TensorLayout permuted(const TensorLayout& layout, const std::vector<std::size_t>& order);

// As NumPy does it. Absent if they do not fit.
std::optional<Shape> broadcast(const Shape& first, const Shape& second);
TensorLayout broadcast_to(const TensorLayout& layout, const Shape& shape);

// Each fills in the output's shape, and turns the inputs into the views that the layer reads.
void read_conv(const Reader& reader, Layer& layer);
void read_pool(const Reader& reader, Layer& layer);
void read_matmul(const Reader& reader, Layer& layer);
void read_move(const Reader& reader, Layer& layer);

// The scales and zero points of the weights, and the bias. `axis` is the weights' own that counts
// columns, if one does. `rows` is how many a matrix of the output has, where a parameter may vary
// with them.
void read_product_parameters(const Reader& reader, std::optional<std::size_t> axis,
                             std::int64_t rows, Layer& layer);

}  // namespace halfpixel::layers
