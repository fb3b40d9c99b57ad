#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "halfpixel/error.h"
#include "halfpixel/execution.h"
#include "halfpixel/resize_options.h"
#include "halfpixel/tensor.h"

namespace halfpixel {

// The type and shape of the result, with no strides. Checks the options; builds no tables.
TensorLayout resize_output(const TensorLayout& input, const ResizeOptions& options);

// How hard the data was. It may vary with the thread count and the CPU; the result never does.
struct ResizeStatistics {
  std::int64_t recomputed = 0;  // Outputs evaluated again in double-double arithmetic.
  std::int64_t settled = 0;     // Outputs settled one at a time, in exact integers.
};

// A Resize prepared for one pair of layouts. It is immutable, cheap to copy, and any number of
// threads may run it at once, each with its own workspace.
class ResizePlan {
 public:
  // Empty output_strides give a dense, row-major output.
  ResizePlan(const TensorLayout& input, const ResizeOptions& options,
             const std::vector<std::int64_t>& output_strides = {});

  // With its strides filled in.
  [[nodiscard]] const TensorLayout& output() const;

  // The memory that the plan's tables hold.
  [[nodiscard]] std::size_t table_bytes() const;

  [[nodiscard]] std::size_t workspace_bytes(const Execution& execution = {}) const;

  // Allocates nothing, unless the plan is for a convention. The workspace needs no alignment and no
  // particular contents. Throws Error, before writing anything, if it is too small or if the output
  // overlaps the input.
  ResizeStatistics run(const void* input, void* output, std::span<std::byte> workspace,
                       const Execution& execution = {}) const;

  // The same, with a workspace of its own.
  ResizeStatistics run(const void* input, void* output, const Execution& execution = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

// Plans and runs. The output is dense and row-major, as resize_output() describes it.
void resize(const void* input, const TensorLayout& layout, const ResizeOptions& options,
            void* output, const Execution& execution = {});

}  // namespace halfpixel
