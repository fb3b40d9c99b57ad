#include "cases/shrink.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/float_environment.h"
#include "operation/operator.h"

namespace halfpixel::cases {
namespace {

// Each candidate costs a run of the runtime, so this bounds the search that tries every element.
constexpr std::int64_t kMostSingleElements = 12;

std::int64_t bits_to_write(double value) {
  if (value == 0) return 0;
  if (!std::isfinite(value)) return 16;
  const int significant = 53 - std::countr_zero(std::bit_cast<std::uint64_t>(value) | (1ULL << 52));
  return significant + std::abs(std::ilogb(value)) + (value < 0 ? 1 : 0);
}

void add_statement_edits(EditList& edits, const Operation& node, const Edits& own) {
  for (const auto& stated : node.attributes) {
    edits.emplace_back([name = stated.first, drop = own.drop_attribute](Operation& smaller) {
      drop(smaller, name);
    });
  }
  edits.emplace_back([](Operation& smaller) { smaller.delivery = Delivery::initializer; });
}

template <class Change>
void add_value_edit(EditList& edits, std::size_t operand, Span changed, Change change) {
  edits.emplace_back([=](Operation& smaller) {
    Tensor& tensor = smaller.operands[operand].tensor();
    for (std::int64_t i = changed.begin; i < changed.end; ++i) {
      set_value(tensor, i, change(tensor.value(i), static_cast<double>(i)));
    }
  });
}

auto to(double level) {
  return [=](double /*value*/, double /*position*/) { return level; };
}

void add_data_edits(EditList& edits, std::size_t operand, std::int64_t size) {
  const Span all{0, size};
  add_value_edit(edits, operand, all, [](double, double position) { return position; });
  add_value_edit(edits, operand, all, [](double value, double) { return std::round(value); });
  add_value_edit(edits, operand, all, [](double value, double) { return std::round(value / 16); });
  for (const Span half : parts_of(size, true)) add_value_edit(edits, operand, half, to(0));
  for (std::int64_t i = 0; i < size && size <= kMostSingleElements; ++i) {
    for (const double level : {0, 1}) add_value_edit(edits, operand, {i, i + 1}, to(level));
  }
}

void add_value_edits(EditList& edits, const Operation& node) {
  const auto role = [&](std::size_t operand) { return node.role_of(node.operands[operand]); };
  const auto size = [&](std::size_t operand) { return node.operands[operand].tensor().size(); };
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    if (role(i) == Role::scale) add_value_edit(edits, i, {0, size(i)}, to(1));
    if (role(i) == Role::zero_point) add_value_edit(edits, i, {0, size(i)}, to(0));
  }
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    if (role(i) == Role::data || role(i) == Role::weights) add_data_edits(edits, i, size(i));
  }
}

}  // namespace

std::vector<Span> parts_of(std::int64_t length, bool bold) {
  if (bold) return {{0, (length + 1) / 2}, {length / 2, length}};
  if (length <= 3) return {};
  return {{0, length - 1}, {1, length}};
}

Complexity complexity_of(const Operation& operation) {
  std::int64_t elements = element_count(output_layout(operation).shape);
  std::int64_t bits = 0;
  for (const Operand& operand : operation.operands) {
    for (const double value : values_of(operand.tensor())) bits += bits_to_write(value);
    if (operation.role_of(operand) == Role::data)
      elements += element_count(operand.tensor().shape());
  }
  return {elements, operation.data().shape().size(),
          operation.attributes.size() + (operation.delivery == Delivery::initializer ? 0 : 1),
          bits};
}

Shrinker::Shrinker(Operation operation) : original_(std::move(operation)) {
  const DefaultFloatEnvironment environment;
  original_.declared_shape.clear();  // No smaller one would fit it.
  complexity_ = complexity_of(original_);
  const Edits own = original_.op->edits(original_);
  edits_ = own.first;
  add_statement_edits(edits_, original_, own);
  add_value_edits(edits_, original_);
  edits_.insert(edits_.end(), own.last.begin(), own.last.end());
}

std::optional<Operation> Shrinker::next() {
  const DefaultFloatEnvironment environment;
  const auto is_empty = [](const Operation& operation) {
    return element_count(output_layout(operation).shape) == 0;
  };
  while (tried_ < edits_.size()) {
    Operation candidate = original_;
    try {
      edits_[tried_++](candidate);
      if (complexity_of(candidate) < complexity_ && is_empty(candidate) == is_empty(original_)) {
        return candidate;
      }
    } catch (const Error&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace halfpixel::cases
