// Causes in words.
#pragma once

#include <string>
#include <string_view>

#include "diagnose/problem.h"

namespace halfpixel::diagnose {

Cause describe(const Variant& variant, const Call& call);

std::string_view name_of(NearestMode mode);

// To so many significant digits.
std::string rounded_text(double value, int digits);

}  // namespace halfpixel::diagnose
