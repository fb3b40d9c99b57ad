// Builds a layer's operation, a tensor at a time.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cases/data.h"
#include "cases/draw.h"
#include "operation/operator.h"

namespace halfpixel::cases {

struct Quantized {
  ElementType type = ElementType::uint8;
  double scale = 1;
  std::int64_t zero = 0;
};

// A float32 scale from 0.004 to 0.04 for 8 bits, and a zero point near the middle of the type.
Quantized draw_quantized(ElementType type, Draw& draw);

class LayerDraft {
 public:
  // `opset` is for a unit.
  explicit LayerDraft(std::string_view name, int opset = 13);

  [[nodiscard]] bool is_unit() const { return !operation.op->schema().unit_of.empty(); }
  [[nodiscard]] bool takes(std::string_view input) const {
    return operation.op->schema().input_named(input) != nullptr;
  }

  // Each adds only the scales and zero points that the operator takes. One value is a scalar.
  void add(const std::string& name, Tensor tensor);
  void add_scales(std::string_view tensor, const std::vector<double>& scales);
  void add_zeros(std::string_view tensor, ElementType type, const std::vector<double>& zeros);
  void quantize(std::string_view tensor, const Quantized& as);

  // Codes that are drawn evenly from `low` to `high`; by default, from the whole type.
  void add_codes(const std::string& name, const Quantized& as, const Shape& shape, Draw& draw);
  void add_codes(const std::string& name, ElementType type, const Shape& shape, std::int64_t low,
                 std::int64_t high, Draw& draw);

  Operation finish() &&;

  Operation operation;
};

}  // namespace halfpixel::cases
