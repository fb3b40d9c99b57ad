#pragma once

#include <vector>

#include "arrays.h"
#include "operation/operator.h"

namespace halfpixel::binding {

// An operation whose operands may be Python's arrays. Python makes one for each call.
struct HeldOperation {
  std::vector<Array> arrays;  // What the operands borrow.
  Operation operation;
};

// The arguments that make it, with copies of its tensors.
nb::tuple fields_of(const Operation& operation);

}  // namespace halfpixel::binding
