// Lays out an axis's tables as the kernels read them.
#pragma once

#include "cuda/axis_cache.h"

namespace halfpixel::cuda {

// In one upload.
UploadedAxis upload_tables(const Axis& axis, const TableForm& form, Device& device);

}  // namespace halfpixel::cuda
