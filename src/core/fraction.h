// Numbers of any size, for planning and for the reference. Too slow for kernels.
#pragma once

#include <boost/multiprecision/cpp_int.hpp>
#include <string>

namespace halfpixel {

// Without expression templates, so that `auto` never holds a dangling expression.
using BigInt = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                             boost::multiprecision::et_off>;
using Fraction = boost::multiprecision::number<boost::multiprecision::cpp_rational_backend,
                                               boost::multiprecision::et_off>;

BigInt floor_of(const Fraction& value);
BigInt ceil_of(const Fraction& value);

// The value that a finite double stores.
Fraction stored_value(double value);

// R1: the fraction with the smallest denominator that rounds to a finite value.
Fraction simplest_fraction(double value);

// "7/10", or "3".
std::string to_text(const Fraction& value);

}  // namespace halfpixel
