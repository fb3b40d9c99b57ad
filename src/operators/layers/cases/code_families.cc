#include <array>
#include <cmath>

#include "operators/layers/cases/cases.h"
#include "operators/layers/cases/draft.h"

namespace halfpixel::cases {
namespace {

using enum ElementType;
using Integer = std::int64_t;

// Scales that are unrelated; or in simple ratios, which make ties common.
Operation pairs_of_codes(Draw& draw) {
  const std::string_view name =
      draw.in_turn({"Add", "QLinearAdd", "Mul", "QLinearMul", "Add", "Sub"});
  const ElementType type = draw.in_turn({uint8, int8});
  const bool has_ties = draw.in_turn({false, true, true});
  Quantized first = draw_quantized(type, draw);
  Quantized second = draw_quantized(type, draw);
  Quantized y = draw_quantized(type, draw);
  const bool multiplies = name.ends_with("Mul");
  y.scale = multiplies ? first.scale * second.scale * 100 : first.scale + second.scale;
  if (has_ties) {
    first.scale = draw.pick({0.25, 0.1, 0.03});
    second.scale = multiplies ? 0.125 : first.scale * draw.pick({1, 1, 2, 3});
    y.scale = first.scale * draw.pick({2, 4, 6});
  }
  const Shape shape{1, 8, draw.between(4, 9), 8};
  LayerDraft draft(name);
  draft.add_codes("X", first, shape, draw);
  draft.add_codes("X2", second, draw.percent(75) ? shape : Shape{1, 8, 1, 1}, draw);
  draft.quantize("y", y);
  if (draft.is_unit() && draw.percent(15)) draft.operation.attributes["activation_min"] = 0.0;
  return std::move(draft).finish();
}

void add_window(LayerDraft& draft, std::size_t rank, Draw& draw) {
  Attributes& attributes = draft.operation.attributes;
  const Integer taps = draw.pick<Integer>({2, 2, 3});
  attributes["kernel_shape"] = Shape(rank, taps);
  attributes["strides"] = Shape(rank, draw.pick<Integer>({1, 2, 2}));
  if (taps == 3 && draw.percent(60)) {
    attributes["pads"] = Shape(2 * rank, 1);
    const bool averages = draft.operation.op->schema().name != "MaxPool";
    if (averages && draw.percent(50)) attributes["count_include_pad"] = Integer{1};
  } else if (draw.percent(20)) {
    attributes["ceil_mode"] = Integer{1};
  }
}

Operation pools(Draw& draw) {
  const std::string_view name =
      draw.in_turn({"AveragePool", "GlobalAveragePool", "QLinearAveragePool", "AveragePool",
                    "QLinearGlobalAveragePool", "MaxPool"});
  const ElementType type = draw.in_turn({uint8, int8});
  const bool keeps_quantization = draw.in_turn({true, false});
  const bool is_global = name.find("Global") != std::string_view::npos;
  const std::size_t rank = draw.pick<std::size_t>({2, 2, 2, 1, 3});
  Shape shape{is_global ? 4 : 1, is_global ? 64 : draw.pick<Integer>({1, 3, 8, 16, 19})};
  shape.insert(shape.end(), rank,
               is_global ? draw.pick<Integer>({2, 4, 6, 7}) : draw.between(6, 11));
  const Quantized x = draw_quantized(type, draw);
  Quantized y = draw_quantized(type, draw);
  y.scale = x.scale * draw.real(0.4, 1.5);
  LayerDraft draft(name);
  if (!is_global) add_window(draft, rank, draw);
  draft.add_codes("X", x, shape, draw);
  draft.quantize("y", keeps_quantization ? x : y);
  return std::move(draft).finish();
}

// Every code of the type, once.
Operation functions(Draw& draw) {
  const std::string_view name =
      draw.in_turn({"Sigmoid", "Tanh", "HardSigmoid", "HardSwish", "LeakyRelu", "QLinearSigmoid",
                    "QLinearLeakyRelu", "Relu", "Clip"});
  const ElementType type = draw.in_turn({uint8, int8});
  Quantized x = draw_quantized(type, draw);
  x.scale = draw.percent(30) ? 0.0625 : x.scale * 3;
  Quantized y = draw_quantized(type, draw);
  y.scale = x.scale * draw.pick({0.5, 0.7, 2.0});
  if (name.ends_with("Sigmoid"))
    y = {type, draw.pick({1.0 / 256, 1.0 / 255}), facts_of(type).lowest()};
  if (name == "Tanh") y.scale = draw.pick({1.0 / 128, 1.0 / 127});
  Tensor codes(type, {1, 4, 8, 8});
  for (Integer i = 0; i < codes.size(); ++i) codes.set_bits(i, i);
  LayerDraft draft(name, 14);
  draft.add("X", std::move(codes));
  draft.quantize("X", x);
  draft.quantize("y", y);
  draft.add("min", tensor_of(float32, {}, {-1}));
  draft.add("max", tensor_of(float32, {}, {2.5}));
  if (name.ends_with("LeakyRelu"))
    draft.operation.attributes["alpha"] = double{draw.pick({0.1F, 0.25F})};
  return std::move(draft).finish();
}

// Each changes the scale on the way, as a Concat's inputs nearly always do.
Operation moves(Draw& draw) {
  const std::string_view name =
      draw.in_turn({"Concat", "QLinearConcat", "Transpose", "Concat", "Pad", "Reshape", "Slice"});
  const ElementType type = draw.in_turn({uint8, int8});
  const Quantized x = draw_quantized(type, draw);
  Quantized y = draw_quantized(type, draw);
  y.scale = x.scale * draw.pick({1.0, 2.0, 1.3});
  LayerDraft draft(name);
  draft.add_codes("X", x, {1, 5, 6, 7}, draw);
  draft.quantize("y", y);
  const auto list = [&](const char* input, const Shape& values) {
    draft.add(input, vector_of(int64, values));
  };
  Attributes& attributes = draft.operation.attributes;
  if (name.ends_with("Concat")) {
    draft.add_codes("X2", draw_quantized(type, draw), {1, 3, 6, 7}, draw);
    attributes["axis"] = Integer{1};
  }
  if (name == "Transpose") attributes["perm"] = Shape{0, 2, 3, 1};
  if (name == "Pad") attributes["mode"] = draw.pick({"constant", "reflect", "edge"});
  list("pads", {0, 0, 1, 2, 0, 0, 2, 0});
  list("shape", {1, -1, 7});
  list("starts", {0, 1, 1, -1});
  list("ends", {1, 4, 6, 0});
  list("steps", {1, 1, 2, -1});
  if (name == "Slice") list("axes", {0, 1, 2, 3});
  return std::move(draft).finish();
}

constexpr auto kFamilies = std::to_array<Family>({
    {"layer_add_mul", 72, pairs_of_codes, kLayersVersion},
    {"layer_pools", 72, pools, kLayersVersion},
    {"layer_functions", 36, functions, kLayersVersion},
    {"layer_moves", 14, moves, kLayersVersion},
});

}  // namespace

std::span<const Family> code_families() { return kFamilies; }

}  // namespace halfpixel::cases
