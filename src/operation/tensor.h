// A dense tensor of any type. A position counts scalars in row-major order; a complex number is
// two.
#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "core/element_type.h"
#include "halfpixel/explain.h"

namespace halfpixel {

// The nearest double to an element of any real type.
double decode(const TypeFacts& type, std::uint64_t bits);

class Tensor {
 public:
  // All bits are zero. An element of fewer than 8 bits has a byte to itself.
  Tensor(ElementType type, Shape shape);

  // Throws Error, starting with `what`, on a bad layout or a null pointer.
  static Tensor copy_of(const TensorView& view, std::string_view what,
                        Packing packing = Packing::byte_each);

  [[nodiscard]] const TensorLayout& layout() const { return tensor_.layout; }
  [[nodiscard]] const Shape& shape() const { return tensor_.layout.shape; }
  [[nodiscard]] const TypeFacts& scalar() const { return scalar_; }
  [[nodiscard]] int parts() const { return parts_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] const std::byte* data() const { return tensor_.data.data(); }
  [[nodiscard]] std::byte* data() { return tensor_.data.data(); }
  [[nodiscard]] TensorView view() const { return {data(), layout()}; }
  [[nodiscard]] OwnedTensor release() && { return std::move(tensor_); }

  [[nodiscard]] std::uint64_t bits(std::int64_t position) const {
    switch (bytes_) {
      case 1: return load<std::uint8_t>(position);
      case 2: return load<std::uint16_t>(position);
      case 4: return load<std::uint32_t>(position);
      default: return load<std::uint64_t>(position);
    }
  }
  void set_bits(std::int64_t position, std::uint64_t bits) {
    std::memcpy(data() + position * bytes_, &bits, bytes_);
  }

  [[nodiscard]] double value_of(std::uint64_t bits) const {
    if (scalar_.kind == Kind::unsigned_int) return static_cast<double>(bits);
    if (scalar_.precision == 24) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    return decode(scalar_, bits);
  }
  [[nodiscard]] double value(std::int64_t position) const { return value_of(bits(position)); }

  // The same bits, or both NaN.
  [[nodiscard]] bool same(std::uint64_t first, std::uint64_t second) const {
    return first == second || (std::isnan(value_of(first)) && std::isnan(value_of(second)));
  }

  // first − second. Integers are subtracted before they become doubles, which would lose their
  // last digits.
  [[nodiscard]] double difference(std::uint64_t first, std::uint64_t second) const {
    if (!scalar_.is_int() || bytes_ < 8) return value_of(first) - value_of(second);
    const std::uint64_t sign = scalar_.is_signed_int() ? std::uint64_t{1} << 63 : 0;
    return (first ^ sign) >= (second ^ sign) ? static_cast<double>(first - second)
                                             : -static_cast<double>(second - first);
  }

  [[nodiscard]] std::string text_of(std::uint64_t bits) const;
  [[nodiscard]] Shape index_of(std::int64_t position) const;

  struct Extent {
    double largest = 0;  // The largest finite magnitude.
    bool all_finite = true;
  };
  [[nodiscard]] Extent extent() const;

 private:
  template <class Word>
  [[nodiscard]] Word load(std::int64_t position) const {
    Word word = 0;
    std::memcpy(&word, data() + position * sizeof word, sizeof word);
    return word;
  }

  OwnedTensor tensor_;
  TypeFacts scalar_;
  int bytes_;
  int parts_;
  std::int64_t size_;
};

// "[0,0,0,3]"
std::string index_text(const Shape& index);

}  // namespace halfpixel
