// Elements of 2, 4 or 6 bits, between ONNX's stream of bits and a byte each.
#pragma once

#include <cstddef>
#include <cstdint>

namespace halfpixel::cpu {

// This many elements of any size fill whole bytes.
inline constexpr int kPackedGroup = 8;

// Reads `count` elements, from any `first`.
void unpack(int bits, const std::byte* stream, std::int64_t first, std::int64_t count,
            std::byte* to);

// `first` is a multiple of kPackedGroup, and so is `count` unless the stream ends there. The high
// bits of each byte must be zero.
void pack(int bits, const std::byte* from, std::int64_t first, std::int64_t count,
          std::byte* stream);

}  // namespace halfpixel::cpu
