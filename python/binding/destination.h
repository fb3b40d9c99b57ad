#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "arguments.h"
#include "arrays.h"
#include "halfpixel/tensor.h"

namespace halfpixel::binding {

// Where an operator's result goes: into out=, or else into a new array.
class Destination {
 public:
  // out= must have `type`, if there is one; `origin` says where that came from, as in "dtype".
  Destination(const Argument& out, std::optional<ElementType> type, const char* origin);

  // That type, or else the type of out=.
  [[nodiscard]] std::optional<ElementType> type() const { return type_; }

  // Null without out=.
  [[nodiscard]] const Array* given() const { return given_ ? &*given_ : nullptr; }

  // Those of out=, which must have this shape, or else dense ones in the input's memory order.
  [[nodiscard]] std::vector<std::int64_t> strides(const Shape& shape, const Array& input) const;

  struct Result {
    nb::object object;  // What the call returns.
    void* data;
  };
  [[nodiscard]] Result result(const TensorLayout& layout) const;

 private:
  Argument out_;
  std::optional<ElementType> type_;
  std::optional<Array> given_;
};

}  // namespace halfpixel::binding
