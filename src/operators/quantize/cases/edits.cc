// Ways to make a quantizer's operation smaller.
#include <algorithm>

#include "operators/quantize/cases/cases.h"

namespace halfpixel::cases {
namespace {

// Each element that is kept keeps its parameters.
void cut_quantization(Quantizer kind, Operation& node, std::size_t axis, Span kept) {
  const QuantizeSpec spec = quantizer_call(kind, node).spec();
  for (std::size_t i = 1; i < node.operands.size(); ++i) {
    const ParameterSpec& walk = spec.parameters[i - 1];
    if (walk.strides[axis] == 0) continue;
    const std::int64_t block = walk.blocks[axis];
    Tensor& tensor = node.operands[i].tensor();
    const std::size_t rank = tensor.shape().size();
    const bool broadcasts = kind == Quantizer::fake_quantize || rank > 1;
    const std::size_t own_axis = broadcasts ? axis + rank - spec.input.shape.size() : 0;
    const std::int64_t first = kept.begin / block;
    const std::int64_t end = (kept.end + block - 1) / block;
    if (end - first > 1) kept.begin = first * block;
    tensor = sliced(tensor, own_axis, first, end);
  }
  node.data() = sliced(node.data(), axis, kept.begin, kept.end);
}

// The output keeps its type.
void drop_attribute(Operation& node, const std::string& name) {
  if (name != "output_dtype") node.attributes.erase(name);
}

}  // namespace

Edits quantizer_edits(Quantizer kind, const Operation& node) {
  EditList edits;
  const Shape shape = node.data().shape();
  for (const bool bold : {true, false}) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      for (const Span kept : parts_of(shape[axis], bold)) {
        edits.emplace_back(
            [=](Operation& smaller) { cut_quantization(kind, smaller, axis, kept); });
      }
    }
  }
  // A cut across blocks must start on a block, so none of those leaves a short last one alone.
  if (const std::int64_t block = node.attribute("block_size", std::int64_t{0}); block > 0) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const Span last{shape[axis] / block * block, shape[axis]};
      edits.emplace_back([=](Operation& smaller) { cut_quantization(kind, smaller, axis, last); });
    }
  }
  edits.emplace_back([](Operation& smaller) {  // One axis, and scalars for parameters.
    const auto is_single = [](const Operand& operand) { return operand.tensor().size() == 1; };
    if (!std::all_of(smaller.operands.begin() + 1, smaller.operands.end(), is_single)) return;
    for (Operand& operand : smaller.operands) {
      const bool is_data = &operand.tensor() == &smaller.data();
      operand.tensor() =
          reshaped(operand.tensor(), is_data ? Shape{operand.tensor().size()} : Shape{});
    }
    smaller.attributes.erase("axis");
    smaller.attributes.erase("block_size");
  });
  return {.first = edits, .drop_attribute = drop_attribute};
}

}  // namespace halfpixel::cases
