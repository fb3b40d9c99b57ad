// Facts about element types.
#pragma once

#include <cstdint>
#include <string_view>

#include "halfpixel/tensor.h"

namespace halfpixel {

enum class Kind : std::uint8_t { unknown, boolean, unsigned_int, signed_int, floating, complex };

struct TypeFacts {
  std::string_view name = "unknown";
  Kind kind = Kind::unknown;
  int bits = 0;
  int precision = 0;     // Floats: significant bits, the hidden one included.
  int min_exponent = 0;  // Floats: the least normal number is 2^min_exponent.

  [[nodiscard]] constexpr int bytes() const { return bits / 8; }
  [[nodiscard]] constexpr bool is_float() const { return kind == Kind::floating; }
  [[nodiscard]] constexpr bool is_signed_int() const { return kind == Kind::signed_int; }
  [[nodiscard]] constexpr bool is_int() const {
    return kind == Kind::signed_int || kind == Kind::unsigned_int;
  }
};

constexpr TypeFacts facts_of(ElementType type) {
  using enum ElementType;
  switch (type) {
    case boolean: return {"bool", Kind::boolean, 8};
    case uint8: return {"uint8", Kind::unsigned_int, 8};
    case uint16: return {"uint16", Kind::unsigned_int, 16};
    case uint32: return {"uint32", Kind::unsigned_int, 32};
    case uint64: return {"uint64", Kind::unsigned_int, 64};
    case int8: return {"int8", Kind::signed_int, 8};
    case int16: return {"int16", Kind::signed_int, 16};
    case int32: return {"int32", Kind::signed_int, 32};
    case int64: return {"int64", Kind::signed_int, 64};
    case float16: return {"float16", Kind::floating, 16, 11, -14};
    case bfloat16: return {"bfloat16", Kind::floating, 16, 8, -126};
    case float32: return {"float32", Kind::floating, 32, 24, -126};
    case float64: return {"float64", Kind::floating, 64, 53, -1022};
    case complex64: return {"complex64", Kind::complex, 64};
    case complex128: return {"complex128", Kind::complex, 128};
  }
  return {};
}

// The type of each part of a complex number; any other type is its own part.
constexpr ElementType part_type(ElementType type) {
  if (type == ElementType::complex64) return ElementType::float32;
  if (type == ElementType::complex128) return ElementType::float64;
  return type;
}

template <ElementType... kTypes, class Visitor>
constexpr void for_each_of(const Visitor& visitor) {
  (visitor.template operator()<kTypes>(), ...);
}

// Calls visitor.operator()<type>() for each type that can be interpolated, complex ones apart.
template <class Visitor>
constexpr void for_each_real_type(const Visitor& visitor) {
  using enum ElementType;
  for_each_of<uint8, int8, uint16, int16, uint32, int32, uint64, int64, float16, bfloat16, float32,
              float64>(visitor);
}

}  // namespace halfpixel
