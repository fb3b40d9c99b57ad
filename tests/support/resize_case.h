// One Resize, with its data and the way that its tensors lie in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "halfpixel/resize_options.h"
#include "support/data.h"
#include "support/tensor.h"

namespace halfpixel::test {

struct ResizeCase {
  Tensor input;  // Along an axis of stride zero, its slices are all the same.
  ResizeOptions options;
  std::string origin{};  // The call that made the input, where it is too large to print.
  std::vector<std::int64_t> input_strides{};
  std::vector<std::int64_t> output_strides{};
  std::size_t misalignment = 0;  // In bytes, of the input, the output and the workspace.
};

ResizeCase generated_case(ElementType type, const Shape& shape, Data data, std::uint64_t seed,
                          const ResizeOptions& options);

// All that it takes to run the case again, with floats in hex.
std::string reproducer(const ResizeCase& resize);

// Between a dense tensor and memory with the given (filled-in) strides.
void scatter(const Tensor& dense, const std::vector<std::int64_t>& strides, std::byte* origin);
void gather(const std::byte* origin, const std::vector<std::int64_t>& strides, Tensor& dense);

}  // namespace halfpixel::test
