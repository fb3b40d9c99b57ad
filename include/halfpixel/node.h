// Any one operator, by its name in ONNX: the layers of a quantized network, and all the others.
// docs/operators/layers.md lists their inputs and attributes.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "halfpixel/convention.h"
#include "halfpixel/execution.h"
#include "halfpixel/tensor.h"

namespace halfpixel {

using Attribute =
    std::variant<std::int64_t, double, std::string, std::vector<std::int64_t>, std::vector<double>>;

struct Node {
  std::string name;  // Such as "Conv" or "QLinearAdd".
  // Such as "X", "W" and "x_scale". An element of fewer than 8 bits has a byte to itself.
  std::vector<std::pair<std::string, TensorView>> inputs{};
  std::map<std::string, Attribute, std::less<>> attributes{};
  std::optional<Convention> like{};
};

// A checked node, with its weights packed. It is immutable, and any number of threads may run it.
class NodePlan {
 public:
  // It copies all but the data inputs, of which it reads only the layouts. Throws Error, naming the
  // value, on all that does not fit.
  explicit NodePlan(const Node& node);

  // Each is dense, and has its strides filled in. A Conv and a pool have their channels last in
  // memory, and read an input that lies so without a copy.
  [[nodiscard]] const std::vector<TensorLayout>& outputs() const;

  // `data` has X, and then any X2 and so on. No output may overlap an input.
  void run(std::span<const void* const> data, std::span<void* const> outputs,
           const Execution& execution = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace halfpixel
