#include "core/made_once.h"
#include "cpu/kernels/simd.h"
#include "operators/layers/kernels/interface.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
namespace {

using Words = Vec<std::int32_t>;
constexpr Tag<std::int32_t> kWords;
constexpr std::ptrdiff_t kWordLanes = kLanes<std::int32_t>;

// The sums of a tile, its weights and one row's word must all stay in registers.
constexpr int kTileRows = kVectorRegisters == 16 ? 6 : 12;
constexpr int kTileVectors = HALFPIXEL_PLAIN ? 4 : 2;

// Adds, in each lane, the products of its two halves. None saturates: no term is −2^15.
HWY_INLINE Words add_pairs(Words sum, Words first, Words second) {
#if HALFPIXEL_PLAIN
  const auto half = [](Words word, int shift) {
    return static_cast<std::int16_t>(word.raw >> shift);
  };
  return splat<std::int32_t>(sum.raw + (half(first, 0) * half(second, 0)) +
                             (half(first, 16) * half(second, 16)));
#elif HALFPIXEL_NEON
  const int16x8_t a = vreinterpretq_s16_s32(first.raw);
  const int16x8_t b = vreinterpretq_s16_s32(second.raw);
  return hn::Add(
      sum, Words(vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b))));
#elif HWY_TARGET == HWY_AVX3_DL
  // Highway 1.0.3 does not enable AVX-512 VNNI, so its intrinsics can't be inlined here.
  asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(first.raw), "v"(second.raw));
  return sum;
#elif HALFPIXEL_AVX512
  return hn::Add(sum, Words{_mm512_madd_epi16(first.raw, second.raw)});
#else
  Words result = hn::Add(sum, Words{_mm256_madd_epi16(first.raw, second.raw)});
  // Else GCC makes all of a tile's products before it adds any, and spills its sums.
  asm("" : "+x"(result.raw));
  return result;
#endif
}

#define HALFPIXEL_ADDS_QUADS (HALFPIXEL_PLAIN || HWY_TARGET == HWY_AVX3_DL)
#if HALFPIXEL_ADDS_QUADS
// The same for four uint8 by four int8. VNNI does not saturate.
HWY_INLINE Words add_quads(Words sum, Words codes, Words weights) {
#if HALFPIXEL_PLAIN
  for (int shift = 0; shift < 32; shift += 8) {
    sum.raw += static_cast<std::uint8_t>(codes.raw >> shift) *
               static_cast<std::int8_t>(weights.raw >> shift);
  }
#else
  asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(codes.raw), "v"(weights.raw));
#endif
  return sum;
}
#endif

template <auto kAdd, int kRows>
HWY_INLINE void multiply_tile(const PanelProduct& job, std::int64_t first_row,
                              const std::byte* ahead) {
  const std::byte* row = job.rows + (first_row * job.row_bytes);
  const std::ptrdiff_t row_bytes = job.row_bytes;
  std::int32_t* const sums = job.sums + (first_row * job.sums_stride);
  std::array<Vecs<std::int32_t, kTileVectors>, kRows> tile;
  HALFPIXEL_UNROLL
  for (int i = 0; i < kRows; ++i) {
    HALFPIXEL_UNROLL
    for (int j = 0; j < kTileVectors; ++j) {
      tile[i][j] = job.accumulates
                       ? hn::LoadU(kWords, sums + (i * job.sums_stride) + (j * kWordLanes))
                       : hn::Zero(kWords);
    }
  }
  const std::byte* panel = job.panel;
  for (const std::byte* const end = row + (4 * job.words); row != end; row += 4) {
    Vecs<std::int32_t, kTileVectors> weights;
    HALFPIXEL_UNROLL
    for (int j = 0; j < kTileVectors; ++j, panel += kVectorBytes<std::int32_t>) {
      weights[j] = load<std::int32_t>(panel);
    }
    __builtin_prefetch(ahead, 0, 2);
    ahead += kWordLanes;
    HALFPIXEL_UNROLL
    for (int i = 0; i < kRows; ++i) {
      std::int32_t word = 0;
      std::memcpy(&word, row + (i * row_bytes), sizeof word);
      HALFPIXEL_UNROLL
      for (int j = 0; j < kTileVectors; ++j) tile[i][j] = kAdd(tile[i][j], splat(word), weights[j]);
    }
  }
  HALFPIXEL_UNROLL
  for (int i = 0; i < kRows; ++i) {
    HALFPIXEL_UNROLL
    for (int j = 0; j < kTileVectors; ++j) {
      hn::StoreU(tile[i][j], kWords, sums + (i * job.sums_stride) + (j * kWordLanes));
    }
  }
}

// Each tile prefetches an eighth of the next weights. The panels end in room for that.
template <auto kAdd>
void multiply(const PanelProduct& given) {
  const PanelProduct job = given;
  const std::ptrdiff_t bytes = job.words * kTileVectors * kVectorBytes<std::int32_t>;
  std::int64_t row = 0;
  const auto ahead = [&] { return job.panel + bytes + (row / kTileRows % 8 * (bytes / 8)); };
  for (; row + kTileRows <= job.row_count; row += kTileRows) {
    multiply_tile<kAdd, kTileRows>(job, row, ahead());
  }
  for (; row + 4 <= job.row_count; row += 4) multiply_tile<kAdd, 4>(job, row, ahead());
  for (; row < job.row_count; ++row) multiply_tile<kAdd, 1>(job, row, ahead());
}

template <class Code, int kVectors>
HWY_INLINE void multiply_vectors(const ChannelProduct& job, std::int64_t pixel,
                                 std::int64_t channel) {
  const hn::Rebind<Code, Tag<std::int32_t>> codes;
  Vecs<std::int32_t, kVectors> sums;
  sums.fill(hn::Zero(kWords));
  const std::int32_t* weights = job.weights + channel;
  for (std::int64_t tap = 0; tap < job.taps; ++tap, weights += job.weight_stride) {
    const std::byte* const source = job.sources[tap] + (pixel * job.steps[tap]) + channel;
    HALFPIXEL_UNROLL
    for (int j = 0; j < kVectors; ++j) {
      // A weight's upper half is zero, so the code's own is of no account.
      sums[j] =
          add_pairs(sums[j], hn::PromoteTo(kWords, load_lanes(codes, source + (j * kWordLanes))),
                    hn::LoadU(kWords, weights + (j * kWordLanes)));
    }
  }
  HALFPIXEL_UNROLL
  for (int j = 0; j < kVectors; ++j) {
    hn::StoreU(sums[j], kWords, job.sums + (pixel * job.sums_stride) + channel + (j * kWordLanes));
  }
}

template <class Code>
void multiply_channels_of(const ChannelProduct& given) {
  const ChannelProduct job = given;
  for (std::int64_t pixel = 0; pixel < job.pixels; ++pixel) {
    std::int64_t channel = 0;
    for (; channel + (4 * kWordLanes) <= job.channels; channel += 4 * kWordLanes) {
      multiply_vectors<Code, 4>(job, pixel, channel);
    }
    // The last vector overlaps the one before, so that nothing beyond the input is read.
    for (; channel < job.channels && job.channels >= kWordLanes; channel += kWordLanes) {
      multiply_vectors<Code, 1>(job, pixel, std::min(channel, job.channels - kWordLanes));
    }
    for (; channel < job.channels; ++channel) {
      std::int32_t sum = 0;
      for (std::int64_t tap = 0; tap < job.taps; ++tap) {
        sum += static_cast<Code>(job.sources[tap][(pixel * job.steps[tap]) + channel]) *
               static_cast<std::int16_t>(job.weights[(tap * job.weight_stride) + channel]);
      }
      job.sums[(pixel * job.sums_stride) + channel] = sum;
    }
  }
}

void multiply_channels(const ChannelProduct& job) {
  (job.is_signed ? multiply_channels_of<std::int8_t> : multiply_channels_of<std::uint8_t>)(job);
}

template <bool kIsWhole>
HWY_INLINE std::int32_t* rescale_vector(const Rescaling& job, std::int64_t column,
                                        std::int32_t* doubts) {
  constexpr Tag<float> kFloats;
  const hn::Rebind<std::uint8_t, Tag<float>> bytes;
  // The last place of a float near 1.5·2^23 is 1, and its low byte is that of the whole number.
  const Vec<float> shifter = splat(0x1.8p23F);
  const Words offset = hn::LoadU(kWords, job.offsets + column);
  const Vec<float> multiplier = hn::LoadU(kFloats, job.multipliers + column);
  const Vec<float> addend = hn::LoadU(kFloats, job.addends + column);
  const Vec<float> limit = hn::LoadU(kFloats, job.limits + column);
  const Vec<float> low = splat(job.low);
  const Vec<float> high = splat(job.high);
  const Words zero = splat(job.zero);
  const std::int64_t count = kIsWhole ? kWordLanes : job.columns - column;
  const std::int32_t* sums = job.sums + column;
  std::byte* codes = job.codes + column;
  for (std::int64_t row = 0; row < job.rows; ++row) {
    const Vec<float> sum = hn::ConvertTo(kFloats, hn::Add(hn::LoadU(kWords, sums), offset));
    const Vec<float> steps = hn::Min(hn::Max(hn::MulAdd(sum, multiplier, addend), low), high);
    const Vec<float> shifted = hn::Add(steps, shifter);
    const auto code = hn::TruncateTo(
        bytes, bits_as<std::uint32_t>(hn::Add(bits_as<std::int32_t>(shifted), zero)));
    std::array<std::byte, kWordLanes> part;
    store_lanes(code, bytes, kIsWhole ? codes : part.data());
    if (!kIsWhole) std::memcpy(codes, part.data(), count);
    const Mask<float> in_doubt = hn::Gt(hn::Abs(hn::Sub(steps, hn::Sub(shifted, shifter))), limit);
    if (HWY_UNLIKELY(!hn::AllFalse(kFloats, in_doubt))) {
      std::array<std::uint8_t, 8> lanes{};
      hn::StoreMaskBits(kFloats, in_doubt, lanes.data());
      for (std::int64_t lane = 0; lane < count; ++lane) {
        if (((lanes[lane / 8] >> (lane % 8)) & 1) == 0) continue;
        *doubts++ = static_cast<std::int32_t>(sums - job.sums + lane);
      }
    }
    sums += job.sums_stride;
    codes += job.codes_stride;
  }
  return doubts;
}

std::int64_t rescale(const Rescaling& given) {
  const Rescaling job = given;
  std::int32_t* doubts = job.doubts;
  std::int64_t column = 0;
  for (; column + kWordLanes <= job.columns; column += kWordLanes) {
    doubts = rescale_vector<true>(job, column, doubts);
  }
  if (column < job.columns) doubts = rescale_vector<false>(job, column, doubts);
  return doubts - job.doubts;
}

// The last vector overlaps the one before. False, with nothing done, if they fill none.
template <class Halves>
HWY_INLINE bool widen_by(Halves halves, const std::byte* codes, std::int64_t count,
                         std::uint8_t flip, std::int16_t zero, std::byte* terms) {
  constexpr auto kCount = static_cast<std::int64_t>(hn::MaxLanes(Halves()));
  const hn::Rebind<std::uint8_t, Halves> bytes;
  if (count < kCount) return false;
  for (std::int64_t next = 0; next < count; next += kCount) {
    const std::int64_t i = std::min(next, count - kCount);
    const auto flipped = hn::Xor(load_lanes(bytes, codes + i), hn::Set(bytes, flip));
    store_lanes(hn::Sub(hn::PromoteTo(halves, flipped), hn::Set(halves, zero)), halves,
                terms + (2 * i));
  }
  return true;
}

void widen(const std::byte* codes, std::int64_t count, std::uint8_t flip, std::int16_t zero,
           std::byte* terms) {
  if (widen_by(Tag<std::int16_t>(), codes, count, flip, zero, terms)) return;
  if (widen_by(hn::CappedTag<std::int16_t, 8>(), codes, count, flip, zero, terms)) return;
  for (std::int64_t i = 0; i < count; ++i) {
    const auto term =
        static_cast<std::int16_t>((static_cast<std::uint8_t>(codes[i]) ^ flip) - zero);
    std::memcpy(terms + (2 * i), &term, sizeof term);
  }
}

LayerKernels make_kernels() {
  LayerKernels kernels{.panel_columns = kTileVectors * kWordLanes,
                       .tile_rows = kTileRows,
                       .multiply_words = multiply<add_pairs>,
                       .multiply_channels = multiply_channels,
                       .rescale = rescale,
                       .widen = widen};
#if HALFPIXEL_ADDS_QUADS
  kernels.multiply_bytes = multiply<add_quads>;
#endif
  return kernels;
}

}  // namespace

// Call it only on a CPU that has the instruction set.
const LayerKernels* layer_kernels() { return &made_once<LayerKernels, make_kernels>(); }

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
