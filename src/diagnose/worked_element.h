// One output derived by hand, in fractions. The text starts with its index, and may have many
// lines.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "conventions/resize_evaluator.h"
#include "core/quantize_spec.h"
#include "diagnose/elements.h"

namespace halfpixel::diagnose {

// Where `fit` reads other samples or weights than `exact`, the text says so.
std::string work_out_resize(const conventions::ResizeEvaluator& exact,
                            const conventions::ResizeEvaluator& fit, const Elements& input,
                            const Elements& answer, std::int64_t position);

// Of the first axis whose length is not the observed one; empty if the ranks differ.
std::string work_out_length(const ResizeSpec& spec, const Shape& observed);

std::string work_out_quantize(const QuantizeSpec& spec, const Elements& input,
                              const std::array<double, 4>& parameters, const Elements& answer,
                              std::int64_t position);

}  // namespace halfpixel::diagnose
