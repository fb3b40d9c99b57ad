// Short ways to call explain, and to make the outputs that it is given.
#pragma once

#include <gtest/gtest.h>

#include <string_view>
#include <vector>

#include "arithmetic/choices.h"
#include "halfpixel/explain.h"
#include "support/quantize_case.h"
#include "support/random.h"
#include "support/tensor.h"

namespace halfpixel::test {

TensorView view_of(const Tensor& tensor);

// Elements of fewer than 8 bits have a byte each.
Explanation explain(const Tensor& input, const ResizeOptions& options, const Tensor& observed);
Explanation explain(const QuantizeCase& call, const Tensor& observed);

Tensor output_under(const Tensor& input, const ResizeOptions& options,
                    const conventions::Choices& choices = {});
Tensor output_under(const QuantizeCase& call, const conventions::Choices& choices = {});

bool names(const Explanation& explanation, std::string_view cause);

// The verdict, and the cause that is named first. A failure prints the report.
testing::AssertionResult is(const Explanation& explanation, Verdict verdict,
                            std::string_view first_cause = {});

testing::AssertionResult says(std::string_view text, std::string_view part);

// Integers over their whole range, or floats from −100 to 100.
Tensor noise(ElementType type, const Shape& shape, Random& random);

// Any mode and transformation but a crop, by scales or by sizes, of the last `axes` axes.
ResizeOptions draw_resize(const Shape& shape, int axes, std::int64_t longest, Random& random);

}  // namespace halfpixel::test
