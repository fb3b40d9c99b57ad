#include "operation/plan.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "operation/operator.h"

namespace halfpixel {
namespace {

// For an operator that has nothing to prepare.
class RepeatedRun final : public Plan {
 public:
  RepeatedRun(Operation operation, Operator::Like like)
      : operation_(std::move(operation)),
        like_(std::move(like)),
        outputs_(operation_.op->outputs(operation_, like_)) {
    for (Operand& each : operation_.operands) {
      if (operation_.role_of(each) != Role::data) {
        each = {each.name(), each.tensor()};
      } else {
        each = {each.name(), TensorView{nullptr, each.view().layout}};
      }
    }
  }

  [[nodiscard]] std::vector<TensorLayout> outputs() const override { return outputs_; }

  void run(std::span<const void* const> data, std::span<void* const> outputs,
           const Execution& execution) const override {
    Operation call{operation_.op, operation_.opset, operation_.attributes};
    call.is_text = operation_.is_text;
    call.declared_shape = operation_.declared_shape;
    auto next = data.begin();
    for (const Operand& each : operation_.operands) {
      TensorView view = each.view();
      if (operation_.role_of(each) == Role::data) view.data = *next++;
      call.operands.emplace_back(each.name(), std::move(view));
    }
    call.op->run(call, outputs, like_, execution);
  }

 private:
  Operation operation_;
  Operator::Like like_;
  std::vector<TensorLayout> outputs_;
};

}  // namespace

std::unique_ptr<Plan> Operator::plan(const Operation& operation, const Like& like) const {
  return std::make_unique<RepeatedRun>(operation, like);
}

std::vector<TensorView> data_of(const Operation& operation) {
  std::vector<TensorView> data;
  for (const Operand& each : operation.operands) {
    if (operation.role_of(each) == Role::data) data.push_back(each.view());
  }
  return data;
}

Shape dense_strides(const Shape& shape, bool channels_last) {
  std::vector<std::size_t> order(shape.size());  // The innermost first.
  std::iota(order.rbegin(), order.rend(), std::size_t{0});
  if (channels_last && shape.size() > 2)
    std::rotate(order.begin(), order.end() - 2, order.end() - 1);
  Shape strides(shape.size());
  // An empty tensor's other lengths may multiply to more than 64 bits hold.
  std::int64_t stride = std::ranges::count(shape, 0) == 0 ? 1 : 0;
  for (const std::size_t axis : order) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

bool are_same_strides(const Shape& shape, const Shape& first, const Shape& second) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1 && first[axis] != second[axis]) return false;
  }
  return true;
}

bool has_channels_last(const TensorLayout& layout) {
  const auto lies = [&](bool channels_last) {
    return are_same_strides(layout.shape, layout.strides,
                            dense_strides(layout.shape, channels_last));
  };
  return !layout.strides.empty() && lies(true) && !lies(false);
}

}  // namespace halfpixel
