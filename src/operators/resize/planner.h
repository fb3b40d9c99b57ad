// How a plan gets a convention's bits without naming the code that gives them.
#pragma once

#include <cstddef>
#include <memory>

#include "halfpixel/execution.h"
#include "operators/resize/spec.h"

namespace halfpixel::conventions {

class ConventionalResize {
 public:
  virtual ~ConventionalResize() = default;

  [[nodiscard]] virtual std::size_t table_bytes() const = 0;
  virtual void run(const void* input, void* output, const Execution& execution) const = 0;
};

// Both take options that have `like`, and throw Error where that does not model them.
class ResizePlanner {
 public:
  virtual ~ResizePlanner() = default;

  [[nodiscard]] virtual ResizeSpec spec(const TensorLayout& input,
                                        const ResizeOptions& options) const = 0;

  // Null if the answer's kernels give those bits from spec(). `output` has its strides.
  [[nodiscard]] virtual std::unique_ptr<const ConventionalResize> plan(
      const TensorLayout& input, const ResizeOptions& options,
      const TensorLayout& output) const = 0;
};

const ResizePlanner& resize_planner();

}  // namespace halfpixel::conventions
