// All that the rest of the library asks of an operator. Every part but plan() is pure virtual, so
// one that is forgotten does not compile. docs/adding-an-operator.md goes through them.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "halfpixel/convention.h"
#include "halfpixel/execution.h"
#include "halfpixel/explain.h"
#include "operation/hazards.h"
#include "operation/plan.h"

namespace halfpixel {

namespace diagnose {
class Problem;
}

namespace cases {
class Draw;
enum class Data : std::uint8_t;
struct Edits;
struct Family;
struct Traits;
}  // namespace cases

// What a runtime gave besides its first output, and how exactly that output is known.
struct Observation {
  std::vector<std::optional<Tensor>> later_outputs{};  // Absent where one was not seen.
  Uncertainty uncertainty{};
};

// Each method that takes an operation throws Error if that is not valid. Outputs are dense and
// row-major, with at least a byte to each element.
class Operator {
 public:
  using Like = std::optional<Convention>;

  virtual ~Operator() = default;

  [[nodiscard]] virtual const Schema& schema() const = 0;

  // Every attribute and list, with the defaults and the opset's rules applied.
  [[nodiscard]] virtual Settings settings(const Operation& operation) const = 0;

  // It reads no data's elements. A convention may give another shape than the answer's.
  [[nodiscard]] virtual std::vector<TensorLayout> outputs(const Operation& operation,
                                                          const Like& like) const = 0;

  virtual void run(const Operation& operation, std::span<void* const> outputs, const Like& like,
                   const Execution& execution) const = 0;

  // For a network, which runs it again and again. By default each time is a call of run().
  [[nodiscard]] virtual std::unique_ptr<Plan> plan(const Operation& operation,
                                                   const Like& like) const;

  // The answer, by code that reads as the rules and shares no arithmetic with run().
  virtual void reference(const Operation& operation, std::span<void* const> outputs) const = 0;

  // What the search needs to judge an output. It keeps its own copy of the inputs.
  [[nodiscard]] virtual std::unique_ptr<diagnose::Problem> problem(
      const Operation& operation, const Observation& observation,
      const Execution& execution) const = 0;

  // Its part of the gold suite. A family may also make cases of a related operator.
  [[nodiscard]] virtual std::vector<cases::Family> families() const = 0;

  // Fills in what is particular to the operator. The name and the size are already there.
  virtual void describe(const Operation& operation, cases::Traits& traits) const = 0;

  // The kinds of data that suit the operation, and a way to put one in the place of all its data.
  [[nodiscard]] virtual std::vector<cases::Data> kinds_of_data(
      const Operation& operation) const = 0;
  virtual void fill(Operation& operation, cases::Data data, cases::Draw& draw) const = 0;

  // Ways to make its tensors smaller. Shrinking itself simplifies values and drops attributes.
  [[nodiscard]] virtual cases::Edits edits(const Operation& operation) const = 0;

  // It reads no data's elements.
  [[nodiscard]] virtual audit::Findings hazards(const Operation& operation,
                                                const audit::Question& question) const = 0;
};

}  // namespace halfpixel
