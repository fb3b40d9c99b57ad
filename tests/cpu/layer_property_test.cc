// The layers' kernels equal the reference, on every instruction set, in any layout and on any
// number of threads.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <deque>
#include <string>
#include <vector>

#include "operators/layers/cases/cases.h"
#include "operators/layers/cases/draft.h"
#include "operators/layers/conventions/profiles.h"
#include "operators/layers/cpu/arrange.h"
#include "operators/layers/operators.h"
#include "operators/layers/plan.h"
#include "support/guarded_memory.h"
#include "support/kernel_runs.h"

namespace halfpixel::layers {
namespace {

using cases::Draw;
using cases::LayerDraft;
using cases::Quantized;
using conventions::Choices;
using enum ElementType;
using test::Edge;

struct Way {
  bool channels_last;
  Edge edge;
  int threads;
};
constexpr std::array kWays{Way{false, Edge::end, 1}, Way{true, Edge::start, 3},
                           Way{true, Edge::end, 2}};

// Each input and the output lie against a guard page.
Tensor run_on(const cpu::Target& target, Operation operation, const Way& way,
              const Choices& choices = {}) {
  std::deque<test::GuardedMemory> memory;
  const auto place = [&](const TensorLayout& layout) {
    const std::size_t bytes = element_count(layout.shape) * facts_of(layout.type).bytes();
    return memory.emplace_back().place(bytes, way.edge, 0, std::byte{0xA5}).data();
  };
  for (Operand& each : operation.operands) {
    if (operation.role_of(each) != Role::data) continue;
    TensorView dense = each.view();
    dense.layout.strides = dense_strides(dense.layout.shape, /*channels_last=*/false);
    TensorLayout moved = dense.layout;
    moved.strides = dense_strides(moved.shape, way.channels_last && moved.shape.size() > 2);
    std::byte* const data = place(moved);
    copy(dense, data, moved.strides);
    each = Operand(each.name(), TensorView{data, moved});
  }
  const std::unique_ptr<Plan> plan = plan_layer(layer_of(operation), choices, target);
  const TensorLayout layout = plan->outputs().front();
  std::byte* const written = place(layout);
  plan->run(pointers_to_data(operation), std::array<void*, 1>{written}, {.threads = way.threads});
  EXPECT_TRUE(memory.back().margins_intact());
  Tensor output(layout.type, layout.shape);
  copy({written, layout}, output.data(), dense_strides(layout.shape, /*channels_last=*/false));
  return output;
}

void expect_reference(const cpu::Target& target, const Operation& operation) {
  const TensorLayout layout = output_layout(operation);
  Tensor expected(layout.type, layout.shape);
  operation.op->reference(operation, std::array<void*, 1>{expected.data()});
  for (const Way& way : kWays) {
    EXPECT_TRUE(same_bits(run_on(target, operation, way), expected)) << way.threads << " threads";
  }
}

// A Conv whose results spread over the output's codes, and a little beyond.
Operation conv(const Shape& input, const Shape& weights, Attributes attributes, Draw& draw) {
  LayerDraft draft("Conv");
  draft.operation.attributes = std::move(attributes);
  const Quantized x = cases::draw_quantized(draw.pick({uint8, int8}), draw);
  draft.add_codes("X", x, input, draw);
  draft.add_codes("W", int8, weights, -128, 127, draw);
  draft.add_codes("B", int32, {weights[0]}, -20000, 20000, draw);
  std::vector<double> scales;
  std::vector<double> bias_scales;
  for (std::int64_t i = 0; i < weights[0]; ++i) {
    scales.push_back(static_cast<float>(draw.real(0.5, 1.5)));
    bias_scales.push_back(static_cast<float>(scales.back() * x.scale));
  }
  draft.add_scales("w", scales);
  draft.add_scales("b", bias_scales);
  draft.operation.attributes.insert({{"w_axis", std::int64_t{0}}, {"b_axis", std::int64_t{0}}});
  Quantized y = cases::draw_quantized(draw.pick({uint8, int8}), draw);
  const auto terms = static_cast<double>(weights[1] * weights[2] * weights[3]);
  y.scale = static_cast<float>(x.scale * 90 * std::sqrt(terms));
  draft.quantize("y", y);
  if (draw.percent(40)) {
    draft.operation.attributes.insert({{"activation_min", 0.0}, {"activation_max", 70 * y.scale}});
  }
  return std::move(draft).finish();
}

std::vector<Operation> larger_convs(Draw& draw) {
  const Shape padded{1, 1, 1, 1};
  const auto depthwise = [&](std::int64_t channels, std::int64_t side, std::int64_t stride) {
    return conv({1, channels, 19, 14}, {channels, 1, side, side},
                {{"group", channels}, {"pads", padded}, {"strides", Shape{stride, stride}}}, draw);
  };
  return {conv({2, 3, 21, 23}, {35, 3, 7, 7}, {{"strides", Shape{2, 2}}, {"pads", padded}}, draw),
          conv({1, 130, 5, 7}, {101, 130, 3, 3}, {{"pads", padded}}, draw),
          conv({1, 16, 13, 11}, {112, 16, 1, 1}, {}, draw),
          conv({1, 1100, 1, 1}, {400, 1100, 1, 1}, {}, draw),
          conv({1, 24, 9, 9}, {66, 8, 3, 3}, {{"group", std::int64_t{3}}}, draw),
          depthwise(179, 3, 1),
          depthwise(80, 4, 2)};
}

class LayerProperty : public test::OnTarget {};

TEST_P(LayerProperty, TheSuitesFamiliesUnderAnotherSeed) {
  for (const auto families : {cases::product_families(), cases::code_families()}) {
    for (const cases::Family& family : families) {
      for (int number = 0; number < family.count; ++number) {
        SCOPED_TRACE(std::string(family.name) + " " + std::to_string(number));
        Draw draw(7, family.name, number);
        expect_reference(target(), family.make(draw));
      }
    }
  }
}

TEST_P(LayerProperty, LayersOfSeveralTilesAndThreads) {
  Draw draw(1, "larger");
  for (const Operation& each : larger_convs(draw)) {
    SCOPED_TRACE(testing::PrintToString(each.operand("W")->shape()));
    expect_reference(target(), each);
  }
}

// Pairs of bytes go through a table only where there are many.
TEST_P(LayerProperty, LargeSumsAndProductsOfTwoCodes) {
  Draw draw(1, "pairs");
  for (const char* const name : {"Add", "Sub", "Mul"}) {
    LayerDraft draft(name);
    draft.add_codes("X", cases::draw_quantized(uint8, draw), {1, 7, 33, 31}, draw);
    draft.add_codes("X2", cases::draw_quantized(int8, draw), {7, 1, 31}, draw);
    draft.quantize("y", cases::draw_quantized(uint8, draw));
    expect_reference(target(), std::move(draft).finish());
  }
}

// Every sum comes within a few units of float32's last place of a tie, or is on one.
TEST_P(LayerProperty, SumsBesideTies) {
  Draw draw(1, "ties");
  for (const ElementType type : {uint8, int8}) {
    LayerDraft draft("MatMul");
    draft.add_codes("X", Quantized{uint8, 1, 128}, {255, 1}, draw);
    draft.add_codes("W", int8, {1, 41}, 1, 1, draw);
    std::vector<double> scales;
    for (int step = -20; step <= 20; ++step) scales.push_back(1.5 + (step * 0x1p-23));
    draft.add_scales("w", scales);
    draft.operation.attributes["w_axis"] = std::int64_t{1};
    draft.quantize("y", {type, 1, facts_of(type).lowest() + 101});
    expect_reference(target(), std::move(draft).finish());
  }
}

// An accumulator of 31 bits changes none of these sums, and takes each output through the scalar
// evaluator.
TEST_P(LayerProperty, Float32ScalingInVectorsIsTheEvaluators) {
  Draw draw(2, "larger");
  for (const Operation& each : larger_convs(draw)) {
    Choices choices = in_float32();
    if (draw.percent(50)) choices.layer.pair_saturation = conventions::Pairs::flat;
    const Tensor in_vectors = run_on(target(), each, kWays[1], choices);
    choices.layer.accumulator_bits = 31;
    EXPECT_TRUE(same_bits(in_vectors, run_on(target(), each, kWays[0], choices)));
  }
}

INSTANTIATE_TEST_SUITE_P(On, LayerProperty, test::OnTarget::names(), test::OnTarget::label);

}  // namespace
}  // namespace halfpixel::layers
