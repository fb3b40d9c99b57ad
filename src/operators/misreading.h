// Integers that are read with the other signedness.
#pragma once

#include <cstdint>

#include "operation/tensor.h"

namespace halfpixel::diagnose {

enum class Misreading : std::uint8_t {
  none,
  throughout,  // The zero points too.
  codes,       // The zero points keep their values.
};

inline bool can_be_misread(const TypeFacts& type) { return type.is_int() && type.bits == 8; }

// These three take the types that can be misread.
inline ElementType misread(ElementType type) {
  return type == ElementType::int8 ? ElementType::uint8 : ElementType::int8;
}

inline Tensor misread(const Tensor& codes) {
  return Tensor::copy_of({codes.data(), {misread(codes.layout().type), codes.shape()}}, "explain");
}

// int16 holds a code of one signedness beside a zero point of the other.
inline Tensor widened(const Tensor& codes) {
  Tensor wide(ElementType::int16, codes.shape());
  for (std::int64_t i = 0; i < codes.size(); ++i) {
    wide.set_bits(i, static_cast<std::uint16_t>(static_cast<std::int16_t>(codes.value(i))));
  }
  return wide;
}

inline Tensor misread(const Tensor& codes, Misreading how) {
  return how == Misreading::codes ? widened(misread(codes)) : misread(codes);
}

}  // namespace halfpixel::diagnose
