// A QuantizeLinear or DequantizeLinear while a family makes it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "cases/data.h"
#include "cases/draw.h"
#include "operators/quantize/operators.h"

namespace halfpixel::cases {

inline constexpr auto kCodeTypes = [] {
  using enum ElementType;
  return std::array{int8,  float8e4m3fn, int4,  uint16,         float8e5m2,
                    uint4, float4e2m1,   int16, float8e4m3fnuz, int2,
                    uint8, float6e2m3,   uint2, float8e5m2fnuz, float6e3m2};
}();

enum class Granularity : std::uint8_t { per_tensor, per_axis, blocked };

enum class Scales : std::uint8_t {
  one,
  powers_of_two,  // Every threshold is then an input.
  everyday,       // Such as 0.1 and 6/255.
  any,
  thousands,  // Their quotients are in range where the input overflows float16.
  negative,
};

enum class ZeroPoints : std::uint8_t { absent, zero, odd, any };

struct QuantizerDraft {
  Quantizer kind = Quantizer::quantize;
  ElementType code_type = ElementType::uint8;
  ElementType real_type = ElementType::float32;
  std::optional<ElementType> scale_type{};  // If absent, the real type.
  std::optional<ElementType> precision{};
  bool saturate = true;
  Shape shape{};
  Granularity granularity = Granularity::per_tensor;
  Scales scales = Scales::any;
  ZeroPoints zero_points = ZeroPoints::any;
  Data data = Data::noise;
};

double draw_scale(Scales scales, Draw& draw);

// A few hundred elements, of any rank, in a number that leaves most vector loops a tail.
Shape draw_shape(Draw& draw);

// Turns the draft into a node at an opset that has what it uses, and draws its tensors.
Operation finish(const QuantizerDraft& draft, Draw& draw);

}  // namespace halfpixel::cases
