// What an operation puts to the test. It is read from the operation, not from the family that made
// it, so a user's own cases have traits too.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "operation/operation.h"

namespace halfpixel::cases {

using Names = std::vector<std::string_view>;

struct Traits {
  std::string_view operator_name{};
  // Those of the data, the scale and the output. The float32 of an operator that quantizes or
  // dequantizes is left out, since no device has such an operator without it.
  Names types{};
  // Of those in the operator's schema: the one mode that it has, and each layout that it fits.
  std::string_view mode{};
  Names layouts{};
  std::int64_t elements = 0;  // Of the largest of the data and the output.

  std::vector<std::string> features{};  // As in "Operator: what value".
  Names rules{};
  Names left_open{};  // What ONNX's text does not decide here.

  void add_feature(std::string_view what, std::string_view value = {});
  void add_feature_if(bool holds, std::string_view what, std::string_view value = {}) {
    if (holds) add_feature(what, value);
  }
};

// Unless it is there already.
void add_if(bool holds, Names& names, std::string_view name);

inline bool has_non_finite(const Tensor& tensor) { return !tensor.extent().all_finite; }

inline std::string_view type_name(const Tensor& tensor) {
  return facts_of(tensor.layout().type).name;
}

Traits traits_of(const Operation& operation);

}  // namespace halfpixel::cases
