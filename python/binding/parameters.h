// Scales, zero points and bounds. Arrays, tensors and NumPy scalars keep their types; Python's
// numbers, and lists of them, have none and are given one here.
#pragma once

#include <optional>

#include "arrays.h"
#include "halfpixel/tensor.h"

namespace halfpixel::binding {

// A scale or a bound as a NumPy array. Python's numbers become float32.
nb::object real_parameter(const Argument& argument);

inline Array real_array(const Argument& argument) {
  return {real_parameter(argument), argument, Access::read};
}

class ZeroPoint {
 public:
  explicit ZeroPoint(const Argument& argument);

  [[nodiscard]] const Argument& argument() const { return argument_; }

  // None for Python's numbers, and if the argument is absent.
  [[nodiscard]] std::optional<ElementType> own_type() const;

  // Python's numbers become `type`, which must hold them exactly.
  [[nodiscard]] nb::object ndarray(ElementType type) const;

 private:
  Argument argument_;
  nb::object typed_;
};

}  // namespace halfpixel::binding
