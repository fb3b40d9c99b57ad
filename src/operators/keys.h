// Choices as text. One table parses, prints and describes them.
#pragma once

#include <vector>

#include "arithmetic/choices.h"
#include "halfpixel/convention.h"

namespace halfpixel::conventions {

// Throws Error on an unknown, repeated or bad choice.
Choices parse_choices(const std::vector<Choice>& choices);

// Those that differ from the answer's, in the table's order.
std::vector<Choice> print_choices(const Choices& choices);

}  // namespace halfpixel::conventions
