#pragma once

#include <stdexcept>

namespace halfpixel {

// Bad input. The message names the operator, the value and the rule that it breaks.
class Error : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

// Bad input whose fault is an element type.
class TypeError : public Error {
 public:
  using Error::Error;
};

}  // namespace halfpixel
