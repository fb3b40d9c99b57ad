// An operation that is ready to run many times, on other data of the same layouts.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "halfpixel/convention.h"
#include "halfpixel/execution.h"
#include "operation/operation.h"

namespace halfpixel {

// It has its own copy of all but the data. Any number of threads may run it at once.
class Plan {
 public:
  virtual ~Plan() = default;

  // Dense, but perhaps with the channels last in memory, so that a network's layers need not
  // convert between each other.
  [[nodiscard]] virtual std::vector<TensorLayout> outputs() const = 0;

  // `data` has a pointer for each operand whose role is data, in their order.
  virtual void run(std::span<const void* const> data, std::span<void* const> outputs,
                   const Execution& execution) const = 0;
};

// Those of the operands whose role is data.
std::vector<TensorView> data_of(const Operation& operation);

// Dense strides, with axis 1 innermost or else row-major.
Shape dense_strides(const Shape& shape, bool channels_last);

// Whether a tensor is dense with axis 1 innermost, and is not row-major too.
bool has_channels_last(const TensorLayout& layout);

// Whether two sets of strides put each element in the same place.
bool are_same_strides(const Shape& shape, const Shape& first, const Shape& second);

}  // namespace halfpixel
