#pragma once

#include <array>
#include <cstddef>

#include "halfpixel/tensor.h"

namespace halfpixel::cpu {

// A kernel for each element type; null where there is none.
template <class Function>
class ByType {
 public:
  Function*& operator[](ElementType type) { return table_[static_cast<std::size_t>(type)]; }
  Function* operator[](ElementType type) const { return table_[static_cast<std::size_t>(type)]; }

 private:
  std::array<Function*, static_cast<std::size_t>(ElementType::float6e3m2) + 1> table_{};
};

}  // namespace halfpixel::cpu
