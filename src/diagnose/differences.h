#pragma once

#include <cstddef>
#include <vector>

#include "operation/tensor.h"

namespace halfpixel::diagnose {

// The two have one type and one shape. Two `picture_axes` are spoken of as rows and columns.
Differences differences_between(const Tensor& observed, const Tensor& answer,
                                const std::vector<std::size_t>& picture_axes);

// The most that rounding adds beside a large error. It is negative if no error is larger.
double small_error(const Differences& differences, const Tensor& answer);

// Whether the element differs, by more than that.
inline bool is_off(const Tensor& observed, const Tensor& answer, std::int64_t position,
                   double small) {
  const std::uint64_t bits = observed.bits(position);
  const std::uint64_t right = answer.bits(position);
  return !answer.same(bits, right) && !(std::abs(answer.difference(bits, right)) <= small);
}

}  // namespace halfpixel::diagnose
