// The table of kernels, with those that come before the arithmetic: parameters as lanes, and the
// range of an input.
#include "operators/quantize/kernels/table.h"

#include "core/made_once.h"
#include "operators/quantize/kernels/codes.h"
#include "operators/quantize/kernels/groups.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
namespace {

using enum ElementType;

template <class Decoder>
void to_lanes(const TypeFacts& type, const std::byte* elements, std::ptrdiff_t count, Lane* lanes) {
  const Decoder decode(type);
  for_each_group<Decoder::kBytes, sizeof(Lane)>(
      elements, reinterpret_cast<std::byte*>(lanes), count,
      [&](const std::byte* from, std::byte* to, std::ptrdiff_t /*index*/) HALFPIXEL_BODY {
        HALFPIXEL_UNROLL
        for (std::ptrdiff_t i = 0; i < kGroup; i += kLanes<float>) {
          store<float>(decode(from + i * Decoder::kBytes), to + i * sizeof(Lane));
        }
      });
}

void copy_lanes(const TypeFacts& /*type*/, const std::byte* from, std::ptrdiff_t count, Lane* to) {
  std::memcpy(to, from, static_cast<std::size_t>(count) * sizeof(Lane));
}

void repeat(const Lane* values, std::int64_t first, std::int64_t block, std::int64_t count,
            Lane* to) {
  for (std::int64_t at = 0, end = first; at < count; at = end, end += block) {
    const auto value = splat(std::bit_cast<std::int32_t>(*values++));
    for (end = std::min(end, count); at < end; at += kLanes<float>) {
      store<std::int32_t>(value, reinterpret_cast<std::byte*>(to + at));
    }
  }
}

void widen_range(const std::byte* elements, std::ptrdiff_t count, Range& range) {
  Vecs<float, 4> below, above;
  below.fill(splat(range.low));
  above.fill(splat(range.high));
  std::byte nowhere{};
  for_each_group<sizeof(float), 0>(
      elements, &nowhere, count,
      [&](const std::byte* from, std::byte* /*to*/, std::ptrdiff_t /*index*/) HALFPIXEL_BODY {
        HALFPIXEL_UNROLL
        for (std::size_t i = 0; i < 4; ++i) {
          const auto x = load<float>(from + i * kVectorBytes<float>);
          below[i] = at_most(x, below[i]);
          above[i] = at_least(x, above[i]);
        }
      });
  const auto least = hn::Min(hn::Min(below[0], below[1]), hn::Min(below[2], below[3]));
  const auto greatest = hn::Max(hn::Max(above[0], above[1]), hn::Max(above[2], above[3]));
  range = {hn::GetLane(hn::MinOfLanes(Tag<float>(), least)),
           hn::GetLane(hn::MaxOfLanes(Tag<float>(), greatest))};
}

QuantizeKernels make_kernels() {
  QuantizeKernels kernels;
  kernels.lanes = kLanes<float>;
  add_quantize_kernels(kernels);
  add_dequantize_kernels(kernels);
  add_fake_quantize_kernels(kernels);
  for (const ElementType type :
       {uint2, int2, uint4, int4, uint8, int8, uint16, int16, float4e2m1, float6e2m3, float6e3m2,
        float8e4m3fn, float8e4m3fnuz, float8e5m2, float8e5m2fnuz}) {
    kernels.to_lanes[type] =
        with_decoder(type, []<class Decoder>() HWY_ATTR { return &to_lanes<Decoder>; });
  }
  kernels.to_lanes[float8e8m0] = to_lanes<PowerOfTwoDecoder>;
  kernels.to_lanes[float16] = to_lanes<NativeDecoder<float16>>;
  kernels.to_lanes[bfloat16] = to_lanes<NativeDecoder<bfloat16>>;
  kernels.to_lanes[float32] = kernels.to_lanes[int32] = copy_lanes;
  kernels.repeat = repeat;
  kernels.widen_range = widen_range;
  return kernels;
}

}  // namespace

// Call it only on a CPU that has the instruction set.
const QuantizeKernels* quantize_kernels() { return &made_once<QuantizeKernels, make_kernels>(); }

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
