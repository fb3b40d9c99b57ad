// Every operator that the library knows.
#pragma once

#include <span>
#include <string_view>

#include "cases/suite.h"
#include "operation/operator.h"

namespace halfpixel {

// A program that only makes the typed calls never refers to this, so it links no more than it uses.
std::span<const Operator* const> operators();

// Throws Error, listing the names, if no schema has this one.
const Operator& operator_named(std::string_view name);

// That of all their families.
const cases::Suite& gold_suite();

}  // namespace halfpixel
