#include "cases/shrink.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "cases/suite.h"
#include "halfpixel/resize.h"
#include "operators/list.h"
#include "operators/resize/operators.h"

namespace halfpixel::cases {
namespace {

using enum ElementType;

template <class Fails>
Operation shrunk(Operation operation, const Fails& fails) {
  for (Shrinker shrinker(operation); auto candidate = shrinker.next();) {
    if (!fails(*candidate)) continue;
    operation = *candidate;
    shrinker = Shrinker(operation);
  }
  return operation;
}

Tensor ramp(ElementType type, const Shape& shape) {
  Tensor tensor(type, shape);
  for (std::int64_t i = 0; i < tensor.size(); ++i) set_value(tensor, i, static_cast<double>(i + 1));
  return tensor;
}

TEST(Shrinker, TakesEveryKindOfCaseDownToAnElementOrSo) {
  for (std::int64_t index = 0; index < gold_suite().size(); index += 7) {
    const Case made = gold_suite().case_at(index, 0);
    const Operation least = shrunk(made.operation, [](const Operation&) { return true; });
    SCOPED_TRACE(made.name);
    // A layer keeps enough for its groups, strides and target shape.
    EXPECT_LE(least.data().size(), least.op->schema().is_layer ? 16 : least.data().parts());
    EXPECT_EQ(least.op, made.operation.op);
    EXPECT_EQ(answer(least)[0].layout().type, output_layout(made.operation).type);
  }
}

TEST(Shrinker, KeepsWhatTheFaultNeeds) {
  Operation resize{.op = &resize_operator(), .opset = 19, .delivery = Delivery::graph_input};
  resize.attributes = {{"mode", "linear"}, {"exclude_outside", std::int64_t{1}}};
  resize.operands = {{"X", ramp(uint8, {2, 3, 9, 11})},
                     {"sizes", tensor_of(int64, {4}, {2, 3, 13, 20})}};
  const auto truncation_shows = [](const Operation& operation) {
    const Tensor right = answer(operation)[0];
    Tensor truncated = right;
    ResizeOptions options = resize_options(operation);
    options.like = Convention({{"rounding", "toward_zero"}});
    halfpixel::resize(operation.data().data(), operation.data().layout(), options,
                      truncated.data());
    return !same_bits(right, truncated);
  };
  ASSERT_TRUE(truncation_shows(resize));

  const Operation least = shrunk(resize, truncation_shows);
  EXPECT_EQ(least.data().size(), 2);
  EXPECT_LE(element_count(output_layout(least).shape), 4);
  EXPECT_EQ(least.attributes, (decltype(least.attributes){{"mode", "linear"}}));
  EXPECT_EQ(least.delivery, Delivery::initializer);
}

TEST(Shrinker, AnElementKeepsItsOwnScale) {
  for (const std::int64_t block_size : {0, 2, 3}) {
    Operation node{.op = &operator_named("DequantizeLinear"), .opset = 21};
    node.attributes = {{"block_size", block_size}};
    const Shape scales = block_size == 0 ? Shape{7} : Shape{3, (6 / block_size) + 1, 2};
    node.operands = {{"x", ramp(uint8, {3, 7, 2})}, {"x_scale", ramp(float32, scales)}};
    const std::vector<double> products = values_of(answer(node)[0]);
    for (std::int64_t i = 0; i < node.data().size(); ++i) {
      const Operation least = shrunk(node, [&](const Operation& operation) {
        const std::vector<double> x = values_of(operation.data());
        const auto found = std::ranges::find(x, node.data().value(i));
        return found != x.end() && answer(operation)[0].value(found - x.begin()) == products[i];
      });
      EXPECT_EQ(least.data().shape(), Shape{1}) << "element " << i << ", blocks of " << block_size;
    }
  }
}

}  // namespace
}  // namespace halfpixel::cases
