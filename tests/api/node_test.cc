// Any one operator, by name, from C++ and from C.
#include "halfpixel/node.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <vector>

#include "halfpixel/c_api.h"
#include "halfpixel/error.h"

namespace halfpixel {
namespace {

using enum ElementType;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::array<std::uint8_t, 3> kCodes{210, 198, 234};
constexpr std::array<std::int8_t, 3> kWeights{-81, -80, 127};

Node dot_product(const void* weights = kWeights.data()) {
  return {"MatMulInteger", {{"X", {nullptr, {uint8, {1, 3}}}}, {"W", {weights, {int8, {3, 1}}}}}};
}

template <class T>
std::vector<T> result_of(const NodePlan& plan, const void* input, std::size_t count) {
  std::vector<T> output(count);
  plan.run(std::array{input}, std::array<void*, 1>{output.data()});
  return output;
}

TEST(NodePlan, GivesTheAnswerOrARuntimesBits) {
  Node node = dot_product();
  EXPECT_THAT(result_of<std::int32_t>(NodePlan(node), kCodes.data(), 1), ElementsAre(-3132));
  node.like = Convention::profile("onnxruntime:cpu=avx2");
  EXPECT_THAT(result_of<std::int32_t>(NodePlan(node), kCodes.data(), 1), ElementsAre(-3050));
}

TEST(NodePlan, KeepsItsOwnWeights) {
  std::array weights = kWeights;
  const NodePlan plan(dot_product(weights.data()));
  weights.fill(0);
  EXPECT_THAT(result_of<std::int32_t>(plan, kCodes.data(), 1), ElementsAre(-3132));
}

TEST(NodePlan, AConvHasItsChannelsLast) {
  const NodePlan plan(
      {"ConvInteger",
       {{"X", {nullptr, {uint8, {1, 1, 3}}}}, {"W", {kWeights.data(), {int8, {2, 1, 1}}}}}});
  EXPECT_THAT(plan.outputs().at(0).shape, ElementsAre(1, 2, 3));
  EXPECT_THAT(plan.outputs().at(0).strides, ElementsAre(6, 1, 2));
  EXPECT_THAT(result_of<std::int32_t>(plan, kCodes.data(), 6),
              ElementsAre(-81 * 210, -80 * 210, -81 * 198, -80 * 198, -81 * 234, -80 * 234));
}

TEST(NodePlan, RunsAResizeToo) {
  const std::array<std::int64_t, 1> sizes{6};
  const NodePlan plan(
      {"Resize", {{"X", {nullptr, {uint8, {3}}}}, {"sizes", {sizes.data(), {int64, {1}}}}}});
  EXPECT_THAT(result_of<std::uint8_t>(plan, kCodes.data(), 6),
              ElementsAre(210, 210, 198, 198, 234, 234));
}

TEST(NodePlan, NamesWhatIsWrong) {
  const auto refuses = [](const Node& node, const char* words) {
    EXPECT_THAT([&] { static_cast<void>(NodePlan(node)); }, ThrowsMessage<Error>(HasSubstr(words)));
  };
  refuses({"Softmax"}, "Softmax");
  refuses(dot_product(nullptr), "W");
  Node node = dot_product();
  node.attributes["stride"] = std::int64_t{2};
  refuses(node, "stride");
  node = dot_product();
  node.inputs[0].second.layout.shape = {1, 4};
  refuses(node, "do not fit");

  const NodePlan plan(dot_product());
  std::int32_t sum = 0;
  EXPECT_THROW(plan.run({}, std::array<void*, 1>{&sum}), Error);
  EXPECT_THROW(plan.run(std::array<const void*, 1>{}, std::array<void*, 1>{&sum}), Error);
}

TEST(NodePlan, FromC) {
  const std::array<std::int64_t, 3> shape{1, 1, 3};
  const std::array<std::int64_t, 2> pads{1, 0};
  const std::array<halfpixel_named_input, 2> inputs{
      {{"X", {nullptr, {HALFPIXEL_UINT8, 3, shape.data(), nullptr}}},
       {"W", {kWeights.data(), {HALFPIXEL_INT8, 3, shape.data(), nullptr}}}}};
  const halfpixel_attribute padding{"pads", HALFPIXEL_INTS, 2, 0, 0, nullptr, pads.data(), nullptr};

  halfpixel_node_plan* plan = nullptr;
  EXPECT_NE(
      halfpixel_node_plan_create("ConvInteger", inputs.data(), 1, &padding, 1, nullptr, &plan),
      HALFPIXEL_OK);
  EXPECT_EQ(plan, nullptr);
  ASSERT_EQ(
      halfpixel_node_plan_create("ConvInteger", inputs.data(), 2, &padding, 1, nullptr, &plan),
      HALFPIXEL_OK);
  halfpixel_layout layout{};
  EXPECT_NE(halfpixel_node_plan_output(plan, 1, &layout), HALFPIXEL_OK);
  ASSERT_EQ(halfpixel_node_plan_output(plan, 0, &layout), HALFPIXEL_OK);
  EXPECT_EQ(layout.type, HALFPIXEL_INT32);
  EXPECT_EQ(layout.shape[2], 2);

  std::array<std::int32_t, 2> sums{};
  const void* const data = kCodes.data();
  void* const output = sums.data();
  EXPECT_EQ(halfpixel_node_plan_run(plan, &data, 1, &output, 1, nullptr), HALFPIXEL_OK);
  EXPECT_THAT(sums, ElementsAre((-80 * 210) + (127 * 198), -3132));
  halfpixel_node_plan_destroy(plan);
}

}  // namespace
}  // namespace halfpixel
