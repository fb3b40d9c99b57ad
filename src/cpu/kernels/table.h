// Each kernel file enters its own kernels in the table.
#pragma once

#include "cpu/quantize_kernels.h"
#include "cpu/resize_kernels.h"

namespace halfpixel::cpu::HALFPIXEL_KERNELS {

void add_load_kernels(ResizeKernels& kernels);
void add_filter_kernels(ResizeKernels& kernels);
void add_shuffle_kernels(ResizeKernels& kernels);
void add_transpose_kernels(ResizeKernels& kernels);
void add_rounding_kernels(ResizeKernels& kernels);
void add_scatter_kernels(ResizeKernels& kernels);
void add_sliding_kernels(ResizeKernels& kernels);
void add_copy_kernels(ResizeKernels& kernels);
void add_cell_kernels(ResizeKernels& kernels);
void add_pair_kernels(ResizeKernels& kernels);
void add_short_cell_kernels(ResizeKernels& kernels);
void add_moment_kernels(ResizeKernels& kernels);
void add_refining_kernels(ResizeKernels& kernels);
void add_wide_kernels(ResizeKernels& kernels);

void add_quantize_kernels(QuantizeKernels& kernels);
void add_dequantize_kernels(QuantizeKernels& kernels);
void add_fake_quantize_kernels(QuantizeKernels& kernels);
void add_lane_kernels(QuantizeKernels& kernels);

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
