// Every cause's name, and what to do about it.
#pragma once

#include <string_view>

namespace halfpixel::diagnose {

// Empty for a name that is no cause.
std::string_view remedy_for(std::string_view cause);

}  // namespace halfpixel::diagnose
