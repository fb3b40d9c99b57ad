#include "cpu/kernels/table.h"

#include "core/made_once.h"
#include "cpu/kernels/simd.h"

namespace halfpixel::cpu::HALFPIXEL_KERNELS {
namespace {

ResizeKernels make_resize_kernels() {
  ResizeKernels kernels;
  kernels.vector_bytes = kVectorBytes<double>;
  kernels.fused_multiply_add = !HALFPIXEL_PLAIN;
  kernels.float32.lanes = kLanes<float>;
  kernels.float32.bytes = sizeof(float);
  for (Arithmetic* each : {&kernels.float64, &kernels.magnitudes, &kernels.wide}) {
    each->lanes = kLanes<double>;
    each->bytes = sizeof(double);
  }
  add_load_kernels(kernels);
  add_filter_kernels(kernels);
  add_shuffle_kernels(kernels);
  add_transpose_kernels(kernels);
  add_rounding_kernels(kernels);
  add_scatter_kernels(kernels);
  add_sliding_kernels(kernels);
  add_copy_kernels(kernels);
  add_cell_kernels(kernels);
  add_pair_kernels(kernels);
  add_short_cell_kernels(kernels);
  add_moment_kernels(kernels);
  add_refining_kernels(kernels);
  add_wide_kernels(kernels);
  return kernels;
}

}  // namespace

// Call it only on a CPU that has the instruction set.
const ResizeKernels* resize_kernels() { return &made_once<ResizeKernels, make_resize_kernels>(); }

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
