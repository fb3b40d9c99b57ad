// A toy operator, and the example of docs/adding-an-operator.md.
//
// org.example.Mean gives (A + weight · B) / (1 + weight) for two uint8 vectors, with ties to even.
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "cases/data.h"
#include "cases/families.h"
#include "cases/shrink.h"
#include "cases/traits.h"
#include "core/made_once.h"
#include "operation/operator.h"
#include "operators/choice_table.h"
#include "operators/wording.h"

namespace halfpixel {

std::vector<const Operator*> mean_operators();

namespace {

using namespace diagnose;

// A checked operation.
struct Call : Facts {
  explicit Call(const Operation& operation)
      : first(operation.data()),
        second(*operation.operand("B")),
        weight(operation.attribute<std::int64_t>("weight", 1)) {
    if (first.shape().size() != 1 || first.shape() != second.shape()) {
      throw Error("mean: A and B must be vectors of one length");
    }
    if (weight < 1 || weight > 255) throw Error("mean: weight must be from 1 to 255");
    name = "Mean";
    output = first.scalar();
  }

  Tensor first;
  Tensor second;
  std::int64_t weight;
};

struct Departure {
  bool truncates = false;
  bool wraps = false;

  bool operator==(const Departure&) const = default;
};

std::uint8_t mean_at(const Call& call, const Tensor& first, std::int64_t at, Departure departure) {
  const auto weight = static_cast<std::uint64_t>(call.weight);
  std::uint64_t sum = first.bits(at) + (weight * call.second.bits(at));
  if (departure.wraps) sum %= 256;
  const std::uint64_t whole = sum / (1 + weight);
  const std::uint64_t twice_rest = 2 * (sum % (1 + weight));
  const bool goes_up = twice_rest + (whole % 2) > 1 + weight && !departure.truncates;
  return static_cast<std::uint8_t>(whole + (goes_up ? 1 : 0));
}

using Table = ChoiceTable<Departure, Call>;

std::vector<Table::Row> make_rows() {
  return {
      {.copy_keys = keys([](auto& d) { return std::tie(d.truncates); }),
       .candidates = [](const Call&, Candidates<Departure>& list) { list.add().truncates = true; },
       .cause = always<"truncation">,
       .sentence = [](const Departure&, const Call&) { return because("", "It truncated."); }},
      {.copy_keys = keys([](auto& d) { return std::tie(d.wraps); }),
       .candidates = [](const Call&, Candidates<Departure>& list) { list.add().wraps = true; },
       .cause = always<"overflow">,
       .sentence = [](const Departure&, const Call&) { return because("", "Its sum wrapped."); }},
  };
}

class MeanPrediction final : public Prediction {
 public:
  MeanPrediction(const Call& call, const Tensor& first, Departure departure)
      : call_(call), first_(first), departure_(departure) {}

  [[nodiscard]] const Shape& shape() const override { return first_.shape(); }
  [[nodiscard]] std::uint64_t bits_at(std::int64_t position) const override {
    return mean_at(call_, first_, position, departure_);
  }

 private:
  const Call& call_;
  const Tensor& first_;
  Departure departure_;
};

class MeanProblem final : public Problem {
 public:
  explicit MeanProblem(const Operation& operation)
      : call_(operation), answer_(halfpixel::answer(operation).front()) {}

  [[nodiscard]] const Facts& facts() const override { return call_; }
  [[nodiscard]] const Tensor& input() const override { return call_.first; }
  [[nodiscard]] const Tensor& answer() const override { return answer_; }
  const std::vector<Entry>& catalogue() override { return table_.catalogue(); }

  std::unique_ptr<Prediction> predict(const Hypothesis& hypothesis, const Tensor& data) override {
    return std::make_unique<MeanPrediction>(call_, data, Table::combine(hypothesis));
  }

  std::string work_out(std::int64_t position, const Hypothesis& /*fit*/) override {
    return "the mean there is " + answer_.text_of(answer_.bits(position));
  }

 private:
  Call call_;
  Tensor answer_;
  Table table_{made_once<std::vector<Table::Row>, make_rows>(), call_};
};

Operation draw_case(cases::Draw& draw) {
  const Tensor zeros(ElementType::uint8, {draw.between(40, 90)});
  Operation operation{.op = mean_operators().front(),
                      .opset = 1,
                      .attributes = {{"weight", draw.between(1, 3)}},
                      .operands = {{"A", zeros}, {"B", zeros}}};
  cases::fill(operation, cases::Data::noise, draw);
  return operation;
}

class Mean final : public Operator {
 public:
  [[nodiscard]] const Schema& schema() const override { return schema_; }

  [[nodiscard]] Settings settings(const Operation& operation) const override {
    return {{"weight", Call(operation).weight}};
  }

  [[nodiscard]] std::vector<TensorLayout> outputs(const Operation& operation,
                                                  const Like& /*like*/) const override {
    return {Call(operation).first.layout()};
  }

  void run(const Operation& operation, std::span<void* const> outputs, const Like& like,
           const Execution& /*execution*/) const override {
    if (like) throw Error("mean: no convention models it");
    const Call call(operation);
    for (std::int64_t i = 0; i < call.first.size(); ++i) {
      static_cast<std::uint8_t*>(outputs[0])[i] = mean_at(call, call.first, i, {});
    }
  }

  void reference(const Operation& operation, std::span<void* const> outputs) const override {
    const Call call(operation);
    const auto weight = static_cast<double>(call.weight);
    for (std::int64_t i = 0; i < call.first.size(); ++i) {
      const double mean = (call.first.value(i) + (weight * call.second.value(i))) / (1 + weight);
      static_cast<std::uint8_t*>(outputs[0])[i] = static_cast<std::uint8_t>(std::nearbyint(mean));
    }
  }

  [[nodiscard]] std::unique_ptr<Problem> problem(const Operation& operation,
                                                 const Observation& /*observation*/,
                                                 const Execution& /*execution*/) const override {
    return std::make_unique<MeanProblem>(operation);
  }

  [[nodiscard]] std::vector<cases::Family> families() const override {
    return {{.name = "mean", .count = 6, .make = draw_case, .version = 1000}};
  }

  void describe(const Operation& operation, cases::Traits& traits) const override {
    traits.types = {"uint8"};
    traits.add_feature("weight", std::to_string(Call(operation).weight));
  }

  [[nodiscard]] std::vector<cases::Data> kinds_of_data(const Operation& operation) const override {
    return cases::kinds_of_samples(operation);
  }

  void fill(Operation& operation, cases::Data data, cases::Draw& draw) const override {
    for (Operand& each : operation.operands) cases::fill_samples(each.tensor(), data, draw);
  }

  [[nodiscard]] cases::Edits edits(const Operation& operation) const override {
    cases::Edits edits;
    for (const cases::Span part : cases::parts_of(operation.data().size(), true)) {
      edits.first.emplace_back([part](Operation& smaller) {
        for (Operand& each : smaller.operands) {
          each.tensor() = sliced(each.tensor(), 0, part.begin, part.end);
        }
      });
    }
    return edits;
  }

  [[nodiscard]] audit::Findings hazards(const Operation& /*operation*/,
                                        const audit::Question& question) const override {
    audit::Findings findings;
    for (const audit::Runtime& runtime : question.runtimes) {
      if (runtime.convention) findings.doubt(runtime.name, Error("no profile models a Mean"));
    }
    return findings;
  }

 private:
  Schema schema_{.name = "Mean",
                 .spellings = {{.domain = "org.example",
                                .op_type = "Mean",
                                .versions = {1},
                                .input_types = {{ElementType::uint8}, {ElementType::uint8}},
                                .attributes = {{"weight", std::int64_t{}}}}},
                 .inputs = {{"A", Role::data}, {"B", Role::data}},
                 .outputs = {"Y"},
                 .defaults = {{"weight", std::int64_t{1}}},
                 .keeps_shape = true};
};

Mean make_mean() { return {}; }

}  // namespace

std::vector<const Operator*> mean_operators() { return {&made_once<Mean, make_mean>()}; }

}  // namespace halfpixel
