// An operation that a graph runs again and again.
#include "operation/plan.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "conventions.h"
#include "definitions.h"
#include "dtypes.h"
#include "operation.h"
#include "running.h"

namespace halfpixel::binding {
namespace {

class KeptPlan {
 public:
  KeptPlan(const HeldOperation& held, nb::handle given) {
    const DefaultFloatEnvironment environment;
    const Operation& operation = held.operation;
    const Operator::Like like = to_like({"operation", "like", given}).convention;
    without_gil([&] { plan_ = operation.op->plan(operation, like); });
    outputs_ = plan_->outputs();
    for (const TensorView& each : data_of(operation)) inputs_.push_back(each.layout);
  }

  // None if the data has other layouts than it was made for.
  [[nodiscard]] nb::object run(const nb::list& data, nb::handle threads) const {
    const DefaultFloatEnvironment environment;
    const Execution execution = to_execution({"operation", "threads", threads});
    if (data.size() != inputs_.size()) return nb::none();
    std::vector<Array> arrays;
    std::vector<const void*> sources;
    for (const TensorLayout& planned : inputs_) {
      const nb::handle value = data[arrays.size()];
      if (is_string_dtype(dtype_of(to_ndarray({"operation", "data", value}, Access::read))))
        return nb::none();
      const Array& array = arrays.emplace_back(Argument{"operation", "data", value}, Access::read);
      if (array.type() != planned.type || !std::ranges::equal(array.shape(), planned.shape) ||
          !std::ranges::equal(array.strides(), planned.strides)) {
        return nb::none();
      }
      sources.push_back(array.data());
    }
    nb::list results;
    std::vector<void*> places;
    for (const TensorLayout& layout : outputs_) {
      const bool is_empty = element_count(layout.shape) == 0;
      const nb::object array =
          make_ndarray(layout.type, layout.shape, is_empty ? Shape{} : layout.strides);
      places.push_back(PyArray_DATA(as_array(array)));
      results.append(array);
    }
    without_gil([&] { plan_->run(sources, places, execution); });
    return results;
  }

 private:
  std::unique_ptr<Plan> plan_;
  std::vector<TensorLayout> inputs_;
  std::vector<TensorLayout> outputs_;
};

}  // namespace

void define_plan(nb::module_& module) {
  nb::class_<KeptPlan>(module, "Plan")
      .def(nb::init<const HeldOperation&, nb::handle>(), nb::arg(), nb::arg().none())
      .def("run", &KeptPlan::run, nb::arg(), nb::arg().none());
}

}  // namespace halfpixel::binding
