// Each kernel file enters its own kernels in the table.
#pragma once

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

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
