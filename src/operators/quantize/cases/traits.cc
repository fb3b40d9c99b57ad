// What a quantizer's operation puts to the test.
#include <algorithm>
#include <cmath>

#include "operators/quantize/cases/cases.h"

namespace halfpixel::cases {
namespace {

template <class Test>
bool any_value(const Tensor& tensor, Test test) {
  for (std::int64_t i = 0; i < tensor.size(); ++i) {
    if (test(tensor.value(i))) return true;
  }
  return false;
}

std::string_view granularity_of(const Operation& node) {
  const auto is_single = [](const Operand& operand) { return operand.tensor().size() == 1; };
  if (std::all_of(node.operands.begin() + 1, node.operands.end(), is_single)) return "per-tensor";
  return node.attribute("block_size", std::int64_t{0}) > 0 ? "blocked" : "per-axis";
}

}  // namespace

void describe_quantizer(Quantizer kind, const Operation& node, Traits& traits) {
  const TypeFacts output = facts_of(output_layout(node).type);
  const Tensor& x = node.data();
  const bool dequantizes = kind == Quantizer::dequantize;
  const bool is_linear = dequantizes || kind == Quantizer::quantize;
  const TypeFacts& codes = dequantizes ? x.scalar() : output;
  const TypeFacts& reals = dequantizes ? output : x.scalar();
  const std::string_view scale = is_linear ? type_name(node.operands[1].tensor()) : reals.name;

  traits.mode = granularity_of(node);
  traits.types = {codes.name};
  for (const std::string_view name : {reals.name, scale}) {
    add_if(name != "float32", traits.types, name);
  }
  traits.add_feature("type", codes.name);
  traits.add_feature_if(kind != Quantizer::dynamic_quantize, traits.mode);
  traits.add_feature_if(is_linear && reals.name != "float32", dequantizes ? "output" : "input",
                        reals.name);
  traits.add_feature_if(scale != reals.name, "scale of another type");
  traits.add_feature_if(node.attribute("precision", std::int64_t{0}) != 0, "precision");
  traits.add_feature_if(node.attribute("saturate", std::int64_t{1}) == 0, "saturate off");
  traits.add_feature_if(has_non_finite(x), "non-finite values");

  if (kind == Quantizer::fake_quantize) {
    traits.rules = {"Q6"};
  } else if (dequantizes) {
    traits.rules = {"Q4"};
    traits.left_open = {"product-precision"};
  } else {
    traits.rules = {"Q1", codes.is_int() ? "Q2" : "Q3"};
    add_if(kind == Quantizer::dynamic_quantize, traits.rules, "Q5");
    add_if(codes.is_int() && any_value(x, [](double value) { return std::isnan(value); }),
           traits.left_open, "nan-to-integer");
  }
}

}  // namespace halfpixel::cases
