#include <algorithm>
#include <string>

#include "c/arguments.h"
#include "c/status.h"
#include "halfpixel/node.h"

struct halfpixel_node_plan {
  halfpixel::NodePlan plan;
};

namespace halfpixel::c {
namespace {

Attribute read_attribute(const halfpixel_attribute& given) {
  std::vector<std::int64_t> integers =
      read_list(given.integers, given.kind == HALFPIXEL_INTS ? given.count : 0, "integers");
  std::vector<double> reals =
      read_list(given.reals, given.kind == HALFPIXEL_FLOATS ? given.count : 0, "reals");
  switch (given.kind) {
    case HALFPIXEL_INT: return given.integer;
    case HALFPIXEL_FLOAT: return given.real;
    case HALFPIXEL_STRING: return std::string(&required(given.text, "an attribute's text"));
    case HALFPIXEL_INTS: return integers;
    case HALFPIXEL_FLOATS: return reals;
    default:
      throw ArgumentError("an attribute's kind",
                          " is " + std::to_string(given.kind) + ", which is none");
  }
}

}  // namespace
}  // namespace halfpixel::c

using namespace halfpixel;
using namespace halfpixel::c;

halfpixel_status halfpixel_node_plan_create(const char* name, const halfpixel_named_input* inputs,
                                            int32_t input_count,
                                            const halfpixel_attribute* attributes,
                                            int32_t attribute_count,
                                            const halfpixel_convention* like,
                                            halfpixel_node_plan** plan) {
  return guarded(__func__, [&] {
    halfpixel_node_plan*& result = required(plan, "plan");
    result = nullptr;
    Node node{&required(name, "name")};
    for (const halfpixel_named_input& each : read_list(inputs, input_count, "input")) {
      const std::string own = &required(each.name, "an input's name");
      node.inputs.emplace_back(own, TensorView{each.tensor.data, read_layout(&each.tensor, own)});
    }
    for (const halfpixel_attribute& each : read_list(attributes, attribute_count, "attribute")) {
      node.attributes[&required(each.name, "an attribute's name")] = read_attribute(each);
    }
    node.like = read_like(like);
    result = new halfpixel_node_plan{NodePlan(node)};
  });
}

halfpixel_status halfpixel_node_plan_output(const halfpixel_node_plan* plan, int32_t index,
                                            halfpixel_layout* layout) {
  return guarded(__func__, [&] {
    const std::vector<TensorLayout>& outputs = required(plan, "plan").plan.outputs();
    if (index < 0 || index >= std::ssize(outputs)) {
      throw ArgumentError("index",
                          " is " + std::to_string(index) + ", but there is no such output");
    }
    const TensorLayout& own = outputs[index];
    required(layout, "layout") = {static_cast<int32_t>(own.type),
                                  static_cast<int32_t>(own.shape.size()), own.shape.data(),
                                  own.strides.data()};
  });
}

halfpixel_status halfpixel_node_plan_run(const halfpixel_node_plan* plan, const void* const* data,
                                         int32_t data_count, void* const* outputs,
                                         int32_t output_count,
                                         const halfpixel_execution* execution) {
  return guarded(__func__, [&] {
    Threads threads(execution);
    required(plan, "plan")
        .plan.run(read_list(data, data_count, "data"), read_list(outputs, output_count, "output"),
                  threads.execution());
  });
}

void halfpixel_node_plan_destroy(halfpixel_node_plan* plan) { delete plan; }
