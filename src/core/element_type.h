// Facts about element types.
#pragma once

#include <cstdint>
#include <string_view>

#include "halfpixel/tensor.h"

namespace halfpixel {

enum class Kind : std::uint8_t {
  unknown,
  boolean,
  unsigned_int,
  signed_int,
  floating,     // IEEE 754 formats of 16 bits or more.
  small_float,  // 8 bits or fewer.
  complex,
};

// What a small float holds besides finite numbers.
enum class Specials : std::uint8_t {
  ieee,        // Infinities and NaNs, in the top binade.
  nan_on_top,  // All ones, of either sign, is NaN.
  nan_for_minus_zero,
  none,
};

struct TypeFacts {
  std::string_view name = "unknown";
  Kind kind = Kind::unknown;
  int bits = 0;
  int precision = 0;     // Floats: significant bits, the hidden one included.
  int min_exponent = 0;  // Floats: the least normal number is 2^min_exponent.
  Specials specials = Specials::ieee;

  // Of an element that is not packed.
  [[nodiscard]] constexpr int bytes() const { return (bits + 7) / 8; }
  [[nodiscard]] constexpr bool is_small_float() const { return kind == Kind::small_float; }
  [[nodiscard]] constexpr bool is_float() const { return kind == Kind::floating; }
  [[nodiscard]] constexpr bool is_signed_int() const { return kind == Kind::signed_int; }
  [[nodiscard]] constexpr bool is_int() const {
    return kind == Kind::signed_int || kind == Kind::unsigned_int;
  }
  // Of an integer type of at most 32 bits.
  [[nodiscard]] constexpr std::int64_t lowest() const {
    return is_signed_int() ? -(std::int64_t{1} << (bits - 1)) : 0;
  }
  [[nodiscard]] constexpr std::int64_t highest() const {
    // NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): callers keep to those types.
    return lowest() + (std::int64_t{1} << bits) - 1;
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
    case uint4: return {"uint4", Kind::unsigned_int, 4};
    case uint2: return {"uint2", Kind::unsigned_int, 2};
    case int4: return {"int4", Kind::signed_int, 4};
    case int2: return {"int2", Kind::signed_int, 2};
    case float8e4m3fn: return {"float8e4m3fn", Kind::small_float, 8, 4, -6, Specials::nan_on_top};
    case float8e4m3fnuz:
      return {"float8e4m3fnuz", Kind::small_float, 8, 4, -7, Specials::nan_for_minus_zero};
    case float8e5m2: return {"float8e5m2", Kind::small_float, 8, 3, -14, Specials::ieee};
    case float8e5m2fnuz:
      return {"float8e5m2fnuz", Kind::small_float, 8, 3, -15, Specials::nan_for_minus_zero};
    // A power of two: it has no sign, no zero and no subnormals.
    case float8e8m0: return {"float8e8m0", Kind::small_float, 8, 1, -127, Specials::nan_on_top};
    case float6e2m3: return {"float6e2m3", Kind::small_float, 6, 4, 0, Specials::none};
    case float6e3m2: return {"float6e3m2", Kind::small_float, 6, 3, -2, Specials::none};
    case float4e2m1: return {"float4e2m1", Kind::small_float, 4, 2, 0, Specials::none};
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
