#include "operators/layers/operators.h"

#include <algorithm>
#include <deque>

#include "cases/data.h"
#include "core/made_once.h"
#include "operators/layers/audit/hazards.h"
#include "operators/layers/cases/cases.h"
#include "operators/layers/conventions/profiles.h"
#include "operators/layers/diagnosis/problem.h"
#include "operators/layers/plan.h"
#include "operators/layers/reference/layer.h"

namespace halfpixel {
namespace layers {
namespace {

class LayerOperator final : public Operator {
 public:
  explicit LayerOperator(Named named) : named_(std::move(named)) {}

  [[nodiscard]] Layer read(const Operation& operation) const {
    return read_layer(named_.kind, named_.form, operation);
  }

  [[nodiscard]] const Schema& schema() const override { return named_.schema; }

  [[nodiscard]] Settings settings(const Operation& operation) const override {
    return settings_of(operation, read(operation));
  }

  [[nodiscard]] std::vector<TensorLayout> outputs(const Operation& operation,
                                                  const Like& /*like*/) const override {
    const Output output = read(operation).output;
    return {{output.type, output.shape}};
  }

  [[nodiscard]] std::unique_ptr<Plan> plan(const Operation& operation,
                                           const Like& like) const override {
    Layer layer = read(operation);
    const conventions::Choices choices = choices_for(like, layer, schema().name);
    return plan_layer(std::move(layer), choices);
  }

  void run(const Operation& operation, std::span<void* const> outputs, const Like& like,
           const Execution& execution) const override {
    run_row_major(*plan(operation, like), pointers_to_data(operation), outputs[0], execution);
  }

  void reference(const Operation& operation, std::span<void* const> outputs) const override {
    reference::run_layer(read(operation), pointers_to_data(operation), outputs[0]);
  }

  [[nodiscard]] std::unique_ptr<diagnose::Problem> problem(
      const Operation& operation, const Observation& observation,
      const Execution& execution) const override {
    return diagnose::layer_problem(named_.kind, named_.form, operation, execution,
                                   observation.uncertainty);
  }

  // Those of Conv have cases of all the others.
  [[nodiscard]] std::vector<cases::Family> families() const override {
    if (schema().name != "Conv") return {};
    std::vector<cases::Family> all;
    for (const auto some : {cases::product_families(), cases::code_families()}) {
      all.insert(all.end(), some.begin(), some.end());
    }
    return all;
  }

  void describe(const Operation& operation, cases::Traits& traits) const override {
    cases::describe_layer(read(operation), traits);
  }

  [[nodiscard]] std::vector<cases::Data> kinds_of_data(const Operation& operation) const override {
    return cases::kinds_of_samples(operation, {cases::Data::flat});
  }

  void fill(Operation& operation, cases::Data data, cases::Draw& draw) const override {
    for (Operand& each : operation.operands) {
      if (operation.role_of(each) == Role::data) cases::fill_samples(each.tensor(), data, draw);
    }
  }

  [[nodiscard]] cases::Edits edits(const Operation& operation) const override {
    return cases::layer_edits(operation, read(operation));
  }

  [[nodiscard]] audit::Findings hazards(const Operation& operation,
                                        const audit::Question& question) const override {
    return audit::layer_hazards(read(operation), question);
  }

 private:
  Named named_;
};

std::deque<LayerOperator> make_operators() {
  std::deque<LayerOperator> all;
  for (Named& each : all_schemas()) all.emplace_back(std::move(each));
  return all;
}

const LayerOperator& named(std::string_view name) {
  for (const LayerOperator& each : made_once<std::deque<LayerOperator>, make_operators>()) {
    if (each.schema().name == name) return each;
  }
  throw Error("there is no layer '" + std::string(name) + "'");
}

}  // namespace

const Operator& layer_operator(std::string_view name) { return named(name); }

Layer layer_of(const Operation& operation) {
  return named(operation.op->schema().name).read(operation);
}

}  // namespace layers

std::vector<const Operator*> layers_operators() {
  std::vector<const Operator*> all;
  for (const Operator& each :
       made_once<std::deque<layers::LayerOperator>, layers::make_operators>()) {
    all.push_back(&each);
  }
  return all;
}

}  // namespace halfpixel
