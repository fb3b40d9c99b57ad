#include "cuda/checks.h"

#include <utility>

#include "core/element_type.h"
#include "cuda/kernels/divisor.h"
#include "halfpixel/error.h"

namespace halfpixel::cuda {
namespace {

[[noreturn]] void refuse(std::string_view name, std::string_view what, const std::string& fault) {
  throw Error(std::string(name) + ": " + std::string(what) + " " + fault);
}

}  // namespace

void refuse_uncovered(std::string_view name, const std::string& what) {
  refuse(name, "the CUDA kernels", "do not cover " + what + "; run this on the CPU");
}

TensorLayout checked_output(std::string_view name, TensorLayout output,
                            const std::optional<Convention>& like, Packing packing) {
  if (like) refuse_uncovered(name, "a convention's bits (like)");
  const std::string what = std::string(name) + ": the output";
  const std::int64_t parts = part_type(output.type) == output.type ? 1 : 2;
  if (parts * checked_element_count(output.type, output.shape, what, packing) > kMostElements) {
    refuse_uncovered(name, "an output of 2^31 numbers or more in one call");
  }
  output = with_strides(std::move(output), what, packing);
  require_distinct_elements(output, what);
  return output;
}

Footprint::Footprint(const TensorLayout& strided, Packing packing)
    : range(byte_range(strided, packing)), alignment(facts_of(part_type(strided.type)).bytes()) {}

void check_buffer(std::string_view name, const Buffer& buffer) {
  const auto& [range, alignment] = buffer.footprint;
  if (range.begin == range.end) return;
  if (buffer.data == nullptr) refuse(name, buffer.what, "is a null pointer");
  if (!is_aligned(buffer.data, alignment)) {
    refuse(name, buffer.what,
           "is not aligned to " + std::to_string(alignment) + " bytes, as a GPU needs it to be");
  }
}

void check_input(std::string_view name, const Buffer& input, const Buffer& output) {
  check_buffer(name, input);
  if (overlap(input.data, input.footprint.range, output.data, output.footprint.range)) {
    refuse(name, "the output overlaps",
           std::string(input.what) + " in memory; it cannot be written in place");
  }
}

}  // namespace halfpixel::cuda
