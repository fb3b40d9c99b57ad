// The loop of every quantization kernel, and the ways in which it reads parameters.
#pragma once

#include "cpu/kernels/simd.h"
#include "operators/quantize/kernels/interface.h"

// For a lambda that is the body of a loop.
#define HALFPIXEL_BODY HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

inline constexpr std::ptrdiff_t kGroup = 4 * kLanes<float>;
static_assert(kGroup <= kSpareLanes);

// Calls body(from, to, index) for each group of four vectors. A last, short group is padded with
// zeros in a buffer, so that the body needs no masks.
template <int kInputBytes, int kOutputBytes, class Body>
HWY_INLINE void for_each_group(const std::byte* from, std::byte* to, std::ptrdiff_t count,
                               const Body& body) {
  std::array<std::byte, kGroup * kInputBytes> last_input;
  std::array<std::byte, kGroup * 4> last_output;
  const auto rest = static_cast<std::size_t>(count % kGroup);
  std::byte* destination = nullptr;
  for (std::ptrdiff_t index = 0, end = count / kGroup * kGroup;; end += kGroup) {
    for (; index < end;
         index += kGroup, from += kGroup * kInputBytes, to += kGroup * kOutputBytes) {
      body(from, to, index);
    }
    if (index >= count) break;
    last_input = {};
    std::memcpy(last_input.data(), from, rest * kInputBytes);
    from = last_input.data();
    destination = std::exchange(to, last_output.data());
  }
  if (destination != nullptr) std::memcpy(destination, last_output.data(), rest * kOutputBytes);
}

// Each of these gives parameter `which` for the vector of elements that starts at `index`.

template <std::size_t kCount>
class Uniform {
 public:
  static constexpr bool kUniform = true;

  HWY_INLINE explicit Uniform(const QuantizeJob& job) {
    for (std::size_t i = 0; i < kCount; ++i) values_[i] = splat(*job.parameters[i]);
  }
  HWY_INLINE Vec<float> operator()(std::size_t which, std::ptrdiff_t /*index*/) const {
    return values_[which];
  }

 private:
  Vecs<float, kCount> values_;
};

class ByBlock {
 public:
  static constexpr bool kUniform = false;

  HWY_INLINE explicit ByBlock(const QuantizeJob& job)
      : lanes_(job.parameters), shift_(job.block_shift) {}
  HWY_INLINE Vec<float> operator()(std::size_t which, std::ptrdiff_t index) const {
    return splat(lanes_[which][index >> shift_]);
  }

 private:
  std::array<const Lane*, 4> lanes_;
  int shift_;
};

class ByElement {
 public:
  static constexpr bool kUniform = false;

  HWY_INLINE explicit ByElement(const QuantizeJob& job) : lanes_(job.parameters) {}
  HWY_INLINE Vec<float> operator()(std::size_t which, std::ptrdiff_t index) const {
    return load<float>(address(which, index));
  }
  [[nodiscard]] HWY_INLINE const std::byte* address(std::size_t which, std::ptrdiff_t index) const {
    return reinterpret_cast<const std::byte*>(lanes_[which] + index);
  }

 private:
  std::array<const Lane*, 4> lanes_;
};

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
