// What every GPU plan refuses. `name` is the operator's.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/layout.h"
#include "halfpixel/convention.h"

namespace halfpixel::cuda {

// Throws Error. `what` is a noun phrase, as in "more than 3 resized axes".
[[noreturn]] void refuse_uncovered(std::string_view name, const std::string& what);

// Gives the output with its strides filled in, unless no kernel can write it.
TensorLayout checked_output(std::string_view name, TensorLayout output,
                            const std::optional<Convention>& like,
                            Packing packing = Packing::byte_each);

// A tensor's place in memory, but for its pointer.
struct Footprint {
  Footprint() = default;
  Footprint(const TensorLayout& strided, Packing packing);

  ByteRange range;
  int alignment = 1;
};

struct Buffer {
  std::string_view what;
  const Footprint& footprint;
  const void* data;
};

// Throws Error on a pointer that is null or misaligned, and on an input that overlaps the output.
void check_buffer(std::string_view name, const Buffer& buffer);
void check_input(std::string_view name, const Buffer& input, const Buffer& output);

}  // namespace halfpixel::cuda
