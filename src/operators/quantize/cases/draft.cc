#include "operators/quantize/cases/draft.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "cases/families.h"

namespace halfpixel::cases {
namespace {

using enum ElementType;

ElementType scale_type(const QuantizerDraft& draft) {
  return draft.scale_type.value_or(draft.real_type);
}

int first_opset(ElementType type) {
  switch (type) {
    case float32:
    case int32:
    case uint8:
    case int8: return 10;
    case uint16:
    case int16:
    case uint4:
    case int4: return 21;
    case float4e2m1: return 23;
    case float8e8m0: return 24;
    case uint2:
    case int2: return 25;
    case float6e2m3:
    case float6e3m2: return 28;
    default: return 19;
  }
}

int draw_opset(const QuantizerDraft& draft, const Operation& node, Draw& draw) {
  const ElementType scale = scale_type(draft);
  int opset = std::max({draw.pick({10, 13, 13, 13, 13, 19, 19, 19, 21, 21, 21, 23, 24, 25}),
                        first_opset(draft.code_type), first_opset(draft.real_type),
                        scale == int32 ? 19 : first_opset(scale)});
  for (const auto& [attribute, since] :
       {std::pair{"axis", 13}, {"block_size", 21}, {"output_dtype", 21}, {"precision", 23}}) {
    if (node.attributes.contains(attribute)) opset = std::max(opset, since);
  }
  if (draft.granularity != Granularity::per_tensor) opset = std::max(opset, 13);
  // Before 19 a scale is float32, and until 23 it has the type of the real values.
  return scale != draft.real_type &&
                 opset >= (scale == float32 && draft.real_type == int32 ? 19 : 0)
             ? std::max(opset, 23)
             : opset;
}

// Sets `axis` and `block_size`.
Shape draw_parameter_shape(const QuantizerDraft& draft, Operation& node, Draw& draw) {
  if (draft.granularity == Granularity::per_tensor) return draw.percent(10) ? Shape{1} : Shape{};
  const std::int64_t rank = std::ssize(draft.shape);
  std::int64_t axis = 0;
  do {
    axis = draw.between(0, rank - 1);
  } while (draft.shape[axis] < 2);
  if (axis != 1 || draw.percent(50))
    node.attributes["axis"] = draw.percent(25) ? axis - rank : axis;
  const std::int64_t length = draft.shape[axis];
  if (draft.granularity == Granularity::per_axis) return {length};

  std::int64_t block = std::min<std::int64_t>(draw.pick({2, 3, 4, 16, 32}), length);
  if (draw.percent(50)) {  // Some runtimes have no short last block.
    while (length % block != 0) ++block;
  }
  node.attributes["block_size"] = block;
  Shape shape = draft.shape;
  shape[axis] = (length + block - 1) / block;
  return shape;
}

double draw_zero_point(const QuantizerDraft& draft, Draw& draw) {
  const TypeFacts type = facts_of(draft.code_type);
  // ONNX wants zero for int32.
  if (draft.zero_points == ZeroPoints::zero || draft.code_type == int32) return 0;
  if (type.is_small_float()) return draw.pick({1.0, -2.0, 0.5});
  const std::int64_t any = draw.between(type.lowest(), type.highest());
  if (draft.zero_points == ZeroPoints::odd) return static_cast<double>(any | 1);
  const std::int64_t middle = (type.lowest() + type.highest() + 1) / 2;
  return static_cast<double>(draw.pick({any, any, any, middle, type.lowest(), type.highest()}));
}

}  // namespace

double draw_scale(Scales scales, Draw& draw) {
  switch (scales) {
    case Scales::one: return 1;
    case Scales::powers_of_two: return std::ldexp(1.0, static_cast<int>(draw.between(-7, 1)));
    case Scales::everyday:
      return draw.pick({0.1, 0.3, 0.02, 0.007, 3.0, 1.0 / 255, 6.0 / 255, 10.0 / 255, 1.0 / 127});
    case Scales::thousands: return draw.pick({1000.0, 600.0, 1536.0});
    case Scales::negative: return -draw_scale(Scales::everyday, draw);
    case Scales::any: break;
  }
  const double mantissa = draw.real(1, 2);
  return mantissa * draw_scale(Scales::powers_of_two, draw);
}

Shape draw_shape(Draw& draw) {
  switch (draw.between(0, 9)) {
    case 0: return {draw.pick({63, 64, 65, 129, 257})};
    case 1: return {draw.between(2, 6), draw.pick({31, 32, 33, 64})};
    case 2: return {2, draw.between(3, 6), draw.between(9, 17)};
    default:
      return {draw.between(1, 2), draw.between(2, 4), draw.between(4, 6), draw.between(5, 9)};
  }
}

Operation finish(const QuantizerDraft& draft, Draw& draw) {
  const bool quantizes = draft.kind == Quantizer::quantize;
  const std::string side = quantizes ? "y" : "x";
  Operation node{.op = &quantizer_operator(draft.kind)};
  node.operands.emplace_back("x",
                             Tensor(quantizes ? draft.real_type : draft.code_type, draft.shape));

  const Shape shape = draw_parameter_shape(draft, node, draw);
  Tensor scale(scale_type(draft), shape);
  for (std::int64_t i = 0; i < scale.size(); ++i) {
    // Whole inputs meet ties only if the scale is even.
    const bool whole = draft.real_type == int32 || scale_type(draft) == int32;
    set_value(scale, i, whole ? draw.pick({2.0, 6.0, 10.0, 64.0}) : draw_scale(draft.scales, draw));
  }
  node.operands.emplace_back(side + "_scale", std::move(scale));
  if (draft.zero_points != ZeroPoints::absent) {
    Tensor zero_point(draft.code_type, shape);
    for (std::int64_t i = 0; i < zero_point.size(); ++i) {
      set_value(zero_point, i, draw_zero_point(draft, draw));
    }
    node.operands.emplace_back(side + "_zero_point", std::move(zero_point));
  }

  const auto state = [&](const char* name, ElementType type) {
    node.attributes[name] = static_cast<std::int64_t>(type);
  };
  if (quantizes && draft.zero_points == ZeroPoints::absent && draft.code_type != uint8) {
    state("output_dtype", draft.code_type);
  }
  if (!quantizes && scale_type(draft) != draft.real_type) state("output_dtype", draft.real_type);
  if (draft.precision) state("precision", *draft.precision);
  if (!draft.saturate) node.attributes["saturate"] = std::int64_t{0};

  node.opset = draw_opset(draft, node, draw);
  node.delivery = draw_delivery(draw);
  if (facts_of(draft.code_type).bits == 6)
    node.delivery = Delivery::initializer;  // Constant lacks them.
  fill(node, draft.data, draw);
  return node;
}

}  // namespace halfpixel::cases
