// Puts tensors in the order in memory that a layer reads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>

#include "halfpixel/tensor.h"

namespace halfpixel::layers {

// `from` has its strides, and `strides` are those of `to`.
void copy(const TensorView& from, void* to, const Shape& strides);

// A tensor with the given dense strides. It is copied only if it has others.
class Arranged {
 public:
  Arranged(const TensorView& view, const Shape& strides);
  Arranged(const TensorView& view, bool channels_last);

  [[nodiscard]] const std::byte* data() const { return data_; }

 private:
  std::unique_ptr<std::byte[]> copy_;
  const std::byte* data_;
};

// Callers' memory has no alignment.
template <class T>
T element(const std::byte* data, std::int64_t index) {
  T value;
  std::memcpy(&value, data + (index * sizeof value), sizeof value);
  return value;
}

template <class T>
void set_element(std::byte* data, std::int64_t index, T value) {
  std::memcpy(data + (index * sizeof value), &value, sizeof value);
}

// Calls body(Code{}) with the C++ type of an activation's codes.
template <class Body>
void with_code_type(ElementType type, const Body& body) {
  switch (type) {
    case ElementType::uint8: body(std::uint8_t{}); break;
    case ElementType::int8: body(std::int8_t{}); break;
    case ElementType::uint16: body(std::uint16_t{}); break;
    default: body(std::int16_t{});
  }
}

// Likewise, with an unsigned type of 1, 2, 4 or 8 bytes.
template <class Body>
void with_word_type(int bytes, const Body& body) {
  switch (bytes) {
    case 1: body(std::uint8_t{}); break;
    case 2: body(std::uint16_t{}); break;
    case 4: body(std::uint32_t{}); break;
    default: body(std::uint64_t{});
  }
}

}  // namespace halfpixel::layers
