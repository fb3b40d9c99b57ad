// Resize cases for property tests, drawn from the whole operator.
#pragma once

#include <cstdint>

#include "support/resize_case.h"

namespace halfpixel::test {

struct ResizeScope {
  std::int64_t min_rank = 1;
  std::int64_t max_rank = 5;
  std::int64_t elements = 400;  // Roughly the most in the input, and in the output.
  bool awkward = false;
  bool strided = false;
  bool converting = false;
  bool quantized = false;
};

ResizeCase draw_resize(const ResizeScope& scope);

}  // namespace halfpixel::test
