#pragma once

#include "operation/tensor.h"

namespace halfpixel::diagnose {

// The two have one type and one shape.
Differences differences_between(const Tensor& observed, const Tensor& answer);

}  // namespace halfpixel::diagnose
