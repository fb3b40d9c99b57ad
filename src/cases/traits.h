// What an operation puts to the test. It is read from the operation, not from the family that made
// it, so a user's own cases have traits too.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cases/operation.h"

namespace halfpixel::cases {

struct Traits {
  std::string_view operator_name{};
  // Those of the data, the scale and the output. The float32 of an operator that quantizes or
  // dequantizes is left out, since no device has such an operator without it.
  std::vector<std::string_view> types{};
  std::string_view mode{};  // A Resize's mode, or another operator's granularity.
  // Each that a Resize's axes fit; none for another operator.
  std::vector<std::string_view> layouts{};
  std::int64_t elements = 0;  // Of the larger of the data and the output.

  std::vector<std::string> features{};  // Such as "Resize: mode linear".
  std::vector<std::string_view> rules{};
  std::vector<std::string_view> left_open{};  // What ONNX's text does not decide here.
};

Traits traits_of(const Operation& operation);

}  // namespace halfpixel::cases
