// One output derived by hand, in fractions. The text starts with its index, and may have many
// lines.
#pragma once

#include <cstdint>
#include <string>

#include "operation/tensor.h"
#include "operators/resize/conventions/evaluator.h"

namespace halfpixel::diagnose {

// Where `fit` reads other samples or weights than `exact`, the text says so.
std::string work_out_resize(const conventions::ResizeEvaluator& exact,
                            const conventions::ResizeEvaluator& fit, const Tensor& input,
                            const Tensor& answer, std::int64_t position);

// Of the first axis whose length is not the observed one; empty if the ranks differ.
std::string work_out_length(const ResizeSpec& spec, const Shape& observed);

}  // namespace halfpixel::diagnose
