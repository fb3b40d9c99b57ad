// The one list of Resize kernels, for the GPU and for its emulation.
#pragma once

#include "cuda/kernels/copy.h"
#include "cuda/kernels/slide.h"
#include "cuda/kernels/tile.h"

namespace halfpixel::cuda {

// Whether slides and tiles exist for a pair of types.
constexpr bool has_fast_kernels(ElementType input, ElementType output) {
  if (facts_of(input).is_float()) return input == output;
  return facts_of(output).is_int() || output == ElementType::float32;
}

template <ElementType kInput, ElementType kOutput, bool kHasSlices, class Visitor>
void with_slide_or_tile(const ResizeJob& job, const Visitor& visitor) {
  if (job.method == ResizeMethod::tile) {
    visitor.template operator()<Tile<kInput, kOutput, kHasSlices>>();
  } else if (job.x.depth == 2) {
    visitor.template operator()<Slide<kInput, kOutput, 2, kHasSlices>>();
  } else {
    visitor.template operator()<Slide<kInput, kOutput, 4, kHasSlices>>();
  }
}

template <ElementType kInput, ElementType kOutput, class Visitor>
void with_fast_kernel(const ResizeJob& job, const Visitor& visitor) {
  if (job.has_slices) return with_slide_or_tile<kInput, kOutput, true>(job, visitor);
  with_slide_or_tile<kInput, kOutput, false>(job, visitor);
}

template <ElementType kInput, ElementType kOutput, class Visitor>
void with_filter_kernel(const ResizeJob& job, const Visitor& visitor) {
  if (job.method == ResizeMethod::careful) return visitor.template operator()<Careful<kInput>>();
  with_fast_kernel<kInput, kOutput>(job, visitor);
}

// Calls visitor.operator()<Kernel>() with the job's kernel.
template <class Visitor>
void with_kernel(const ResizeJob& job, const Visitor& visitor) {
  using enum ElementType;
  if (job.method == ResizeMethod::copy) {
    const int bytes = facts_of(job.input_type).bytes();
    if (bytes == 1) return visitor.template operator()<Copy<1>>();
    if (bytes == 2) return visitor.template operator()<Copy<2>>();
    if (bytes == 4) return visitor.template operator()<Copy<4>>();
    return visitor.template operator()<Copy<8>>();
  }
  if (job.input_type == float32) return with_filter_kernel<float32, float32>(job, visitor);
  if (job.input_type == float16) return with_filter_kernel<float16, float16>(job, visitor);
  if (job.input_type == bfloat16) return with_filter_kernel<bfloat16, bfloat16>(job, visitor);
  if (job.output_type == float32) return with_filter_kernel<uint8, float32>(job, visitor);
  if (job.input_type == int8 && job.method != ResizeMethod::careful) {
    return with_fast_kernel<int8, uint8>(job, visitor);
  }
  with_filter_kernel<uint8, uint8>(job, visitor);
}

}  // namespace halfpixel::cuda
