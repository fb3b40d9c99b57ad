#include "operators/layers/cases/draft.h"

#include <utility>

#include "core/binary_number.h"
#include "operators/layers/operators.h"
#include "operators/unit.h"

namespace halfpixel::cases {
namespace {

Tensor one_or_list(ElementType type, const std::vector<double>& values) {
  return values.size() == 1 ? tensor_of(type, {}, values) : vector_of(type, values);
}

}  // namespace

Quantized draw_quantized(ElementType type, Draw& draw) {
  const TypeFacts facts = facts_of(type);
  const std::int64_t levels = facts.highest() - facts.lowest() + 1;
  const auto scale = static_cast<float>(draw.real(1, 10) / static_cast<double>(levels));
  return {type, scale, facts.lowest() + draw.between(3 * levels / 8, 5 * levels / 8)};
}

LayerDraft::LayerDraft(std::string_view name, int opset)
    : operation{.op = &layers::layer_operator(name), .opset = opset} {
  if (!operation.op->schema().spellings.front().domain.empty()) operation.opset = 1;
}

void LayerDraft::add(const std::string& name, Tensor tensor) {
  if (takes(name)) operation.operands.emplace_back(name, std::move(tensor));
}

void LayerDraft::add_scales(std::string_view tensor, const std::vector<double>& scales) {
  add(parameter_name(tensor, "_scale"), one_or_list(ElementType::float32, scales));
}

void LayerDraft::add_zeros(std::string_view tensor, ElementType type,
                           const std::vector<double>& zeros) {
  add(parameter_name(tensor, "_zero_point"), one_or_list(type, zeros));
}

void LayerDraft::quantize(std::string_view tensor, const Quantized& as) {
  add_scales(tensor, {as.scale});
  add_zeros(tensor, as.type, {static_cast<double>(as.zero)});
}

void LayerDraft::add_codes(const std::string& name, const Quantized& as, const Shape& shape,
                           Draw& draw) {
  add_codes(name, as.type, shape, facts_of(as.type).lowest(), facts_of(as.type).highest(), draw);
  quantize(name, as);
}

void LayerDraft::add_codes(const std::string& name, ElementType type, const Shape& shape,
                           std::int64_t low, std::int64_t high, Draw& draw) {
  Tensor codes(type, shape);
  for (std::int64_t i = 0; i < codes.size(); ++i) {
    codes.set_bits(
        i, static_cast<std::uint64_t>(draw.between(low, high)) & low_ones(codes.scalar().bits));
  }
  add(name, std::move(codes));
}

Operation LayerDraft::finish() && {
  put_in_order(operation);
  return std::move(operation);
}

}  // namespace halfpixel::cases
