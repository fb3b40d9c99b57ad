// From RGB pixels to planes of float32, by arithmetic, which takes less time than reading a table.
#include "operators/resize/kernels/level_planes.h"

#include "operators/resize/kernels/blocks.h"

#if HALFPIXEL_PLAIN

void halfpixel::cpu::HALFPIXEL_KERNELS::add_level_planes(ConventionKernels& /*kernels*/) {}

#else

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
namespace {

constexpr std::ptrdiff_t kRgb = 3;
constexpr std::ptrdiff_t kBlockPixels = 4;
constexpr std::ptrdiff_t kPixels = kWidth / sizeof(float);

template <bool kDivides>
std::ptrdiff_t write_plane_in(const PlaneJob& given) {
  const PlaneJob job = given;
  alignas(kStripBlock) constexpr std::array<std::int32_t, kBlockPixels> kPlaces{0, 3, 6, 9};
  const auto zeros_above = hn::Set(kInts, static_cast<std::int32_t>(kPickZero * 0x01010100U));
  const ByteVec picks =
      hn::BitCast(Bytes(), hn::Add(hn::LoadDup128(kInts, kPlaces.data()),
                                   hn::Add(zeros_above, hn::Set(kInts, job.channel))));
  const auto high = hn::Set(kFloats, job.formula.high);
  const auto low = hn::Set(kFloats, job.formula.low);
  const auto mean = hn::Set(kFloats, job.formula.mean);
  const auto deviation = hn::Set(kFloats, job.formula.deviation);
  // A block reaches into the two pixels after its own.
  std::ptrdiff_t first = 0;
  for (; first + kPixels + 2 <= job.count; first += kPixels) {
    const ByteVec pixels = load_blocks(
        [&](std::ptrdiff_t i) { return job.from + (kRgb * (first + (i * kBlockPixels))); });
    const auto x =
        hn::ConvertTo(kFloats, hn::BitCast(kInts, hn::TableLookupBytesOr0(pixels, picks)));
    const auto centred = hn::Sub(hn::MulAdd(x, high, hn::Mul(x, low)), mean);
    store_lanes(kDivides ? hn::Div(centred, deviation) : centred, kFloats,
                job.to + (first * sizeof(float)));
  }
  return first;
}

std::ptrdiff_t write_plane(const PlaneJob& job) {
  return job.formula.deviation == 1 ? write_plane_in<false>(job) : write_plane_in<true>(job);
}

}  // namespace

void add_level_planes(ConventionKernels& kernels) { kernels.write_plane = write_plane; }

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();

#endif
